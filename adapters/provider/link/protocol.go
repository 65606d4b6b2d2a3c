// Package link is what all protocols share: the HTTP transport, the cache of
// encoded history, the time limits and the reading of errors. A Protocol adds
// only its own shapes.
package link

import (
	"context"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"mirror/domain/conversation"
	"mirror/domain/model"
	"mirror/ports"
)

// MostPages bounds a paged list of models.
const MostPages = 20

// Object is a JSON object. Its members are sent sorted by name.
type Object = map[string]any

// Protocol is one wire format. A request's body is its Frame, the items of its
// messages and then its options, so that it grows only near the end.
type Protocol interface {
	Signer
	// Frame and Encode are cached. They may depend on the turn's model and
	// Objected words, but not on its effort or limits.
	Frame(turn *Turn, system string, tools []conversation.ToolSpec) Frame
	// Encode returns the items for one reply, or for all the results and prompts
	// between two replies. The messages are fit to send: their Text is their whole
	// content, their calls are valid, and they have Reasoning and Native only if
	// this model may see those.
	Encode(*Turn, []conversation.Message) []any
	Post(*Turn) Post
	Decoder(*Reply) Decoder
	List(context.Context, *Conn) ([]model.Info, error)
}

// Signer puts credentials on requests.
type Signer interface {
	// Sign sets the headers and returns the secret among them. If the server has
	// just refused a secret, that is rejected, and a different one is tried once.
	Sign(ctx context.Context, endpoint model.Endpoint, header http.Header, rejected string) (secret string, err error)
}

// Bearer signs with the endpoint's key, if it has one.
type Bearer struct{}

// Sign implements Signer.
func (Bearer) Sign(_ context.Context, endpoint model.Endpoint, header http.Header, _ string) (string, error) {
	if endpoint.Key != "" {
		header.Set("Authorization", "Bearer "+endpoint.Key)
	}
	return endpoint.Key, nil
}

// Turn is a request, less what its server has refused before.
type Turn struct {
	ports.ModelRequest
	Endpoint model.Endpoint
	objected []string
}

// Objected reports whether the server has named this word of Post.Negotiable in an error.
func (t *Turn) Objected(word string) bool { return slices.Contains(t.objected, word) }

// TierOption is the option that carries a request's Fast.
const TierOption = "service_tier"

// Offer sets an option, unless the server has objected to its name.
func (t *Turn) Offer(post *Post, name string, value any) {
	post.Negotiable = append(post.Negotiable, name)
	if !t.Objected(name) {
		post.Options[name] = value
	}
}

// Shape is the request's Schema, as a value for an Object.
func (t *Turn) Shape() jsontext.Value { return jsontext.Value(t.Schema) }

// Frame is the part of a body that comes from the setup.
type Frame struct {
	Members Object
	// List names the member that holds the messages, and Items open it.
	List  string
	Items []any
	// Bound says that a reply's Native is valid only after the very bytes that
	// came before it.
	Bound bool
}

// Post is the part of a request that may change from step to step.
type Post struct {
	// Path follows the base URL.
	Path    string
	Header  http.Header
	Options Object
	// Negotiable are the words that a request can do without. When an error names
	// one, the request is built and sent again, with that word Objected.
	Negotiable []string
	// Marker is a member for the last block of the two newest user turns, whose
	// items must end in a list of objects.
	Marker string
	Pace   Pace
}

// Pace is how evenly a protocol's replies arrive.
type Pace int

// The paces.
const (
	// Pausing replies go silent while the model reasons or writes a long call.
	Pausing Pace = iota
	Steady
	// AtOnce replies come only when they are complete.
	AtOnce
)

// Decoder builds one Reply.
type Decoder interface {
	// Event reads one event, and reports whether it was the last.
	Event(data []byte) (last bool, err error)
	// End is called when no more events come. It reports whether the reply is whole.
	End() (whole bool, err error)
}

// Decode reads JSON from a server, which may hold broken text.
func Decode(data []byte, target any) error {
	return json.Unmarshal(data, target, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

func encode(value any) ([]byte, error) {
	return json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// Native returns what a Decoder left in Reply.Native, or else the zero value.
func Native[T any](m conversation.Message) (native T) {
	if m.Native == nil || Decode(m.Native, &native) != nil {
		return *new(T)
	}
	return native
}

// Ordered returns the known levels among efforts, from least to most.
func Ordered(efforts []model.Effort) (ordered []model.Effort) {
	for _, level := range model.Efforts() {
		if slices.Contains(efforts, level) {
			ordered = append(ordered, level)
		}
	}
	return ordered
}
