package modelserver

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"mirror/domain/conversation"
)

// Request is what the server was asked, in the same terms for every protocol.
type Request struct {
	Path   string
	Header http.Header
	Key    string
	// Remote is the client's address, which tells connections apart.
	Remote string
	Body   []byte

	Model     string
	Effort    string
	MaxTokens int
	System    string
	Tools     []string
	Messages  []Message
}

// Message is one prompt, reply or result in a Request.
type Message struct {
	Role      conversation.Role
	Text      string
	Reasoning string
	// Signed reports that it came with a signature which the server accepts.
	Signed bool
	Calls  []conversation.Call
	CallID string
	// Images are the base64 texts of its pictures.
	Images []string
}

// Last returns the newest message of the request.
func (r Request) Last() Message { return r.Messages[len(r.Messages)-1] }

// Field returns a top-level member of the body as JSON, or "" if there is none.
func (r Request) Field(name string) string {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(r.Body, &members)
	return string(members[name])
}

// check applies the rules that all services share.
func (r Request) check() error {
	if r.Model == "" || len(r.Messages) == 0 {
		return errors.New("a model and a message are required")
	}
	portable := regexp.MustCompile(`^[A-Za-z0-9_-]{1,40} [A-Za-z_][A-Za-z0-9_-]{0,63}$`)
	var open []string
	seen := map[string]bool{}
	for i, m := range r.Messages {
		if m.Role == conversation.Tool {
			at := slices.Index(open, m.CallID)
			if at < 0 {
				return fmt.Errorf("message %d answers no open call", i)
			}
			open = slices.Delete(open, at, at+1)
			continue
		}
		if len(open) > 0 {
			break
		}
		if strings.TrimSpace(m.Text) == "" && len(m.Calls)+len(m.Images) == 0 {
			return fmt.Errorf("message %d is empty", i)
		}
		for _, call := range m.Calls {
			var arguments object
			if seen[call.ID] || !portable.MatchString(call.ID+" "+call.Name) || json.Unmarshal([]byte(call.Arguments), &arguments) != nil {
				return fmt.Errorf("message %d has an invalid call: %v", i, call)
			}
			open, seen[call.ID] = append(open, call.ID), true
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("call %s has no result", open[0])
	}
	return nil
}

type object = map[string]any

func decodeStrictly(data []byte, target any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(target)
}

// decodeContent reads content that is a list of parts or, for short, a string.
func decodeContent[Part any](data []byte, textType string) (parts []Part, err error) {
	if bytes.HasPrefix(data, []byte(`"`)) {
		data = fmt.Appendf(nil, `[{"type":%q,"text":%s}]`, textType, data)
	}
	err = decodeStrictly(data, &parts)
	return parts, err
}

func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}

// Event returns a server-sent event that holds the JSON text, for Reply.Raw.
func Event(data string) string { return "data: " + data + "\n\n" }

func words(text string) []string {
	return slices.DeleteFunc(strings.SplitAfter(text, " "), func(word string) bool { return word == "" })
}

func halves(text string) []string {
	runes := []rune(text)
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

func imageOf(dataURL string) string {
	_, data, _ := strings.Cut(dataURL, ";base64,")
	return data
}

// typed returns an event that is named after its type.
func typed(kind string, members object) string {
	members["type"] = kind
	return "event: " + kind + "\n" + Event(encode(members))
}

// signature is what only the model that made it accepts.
func signature(subject string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(subject))) }

// wholeArguments is for protocols in which the server parses the arguments.
func wholeArguments(call conversation.Call) json.RawMessage {
	if !json.Valid([]byte(call.Arguments)) {
		return json.RawMessage("{}")
	}
	return json.RawMessage(call.Arguments)
}
