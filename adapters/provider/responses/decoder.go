package responses

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"mirror/adapters/provider/link"
	"mirror/domain/conversation"
)

type event struct {
	Type         string         `json:"type"`
	Delta        any            `json:"delta"`
	SummaryIndex int            `json:"summary_index"`
	Item         jsontext.Value `json:"item"`
	Response     *response      `json:"response"`
	Error        any            `json:"error"`
}

type response struct {
	Output     []output       `json:"output"`
	Error      jsontext.Value `json:"error"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Usage struct {
		Input   int `json:"input_tokens"`
		Output  int `json:"output_tokens"`
		Details struct {
			Read  int `json:"cached_tokens"`
			Write int `json:"cache_write_tokens"`
		} `json:"input_tokens_details"`
	} `json:"usage"`
}

// output is a finished item, which goes back with every member that it came with.
type output struct {
	Type      string `json:"type"`
	ID        string `json:"id,omitzero"`
	CallID    string `json:"call_id,omitzero"`
	Name      string `json:"name,omitzero"`
	Arguments string `json:"arguments,omitzero"`
	Encrypted string `json:"encrypted_content,omitzero"`
	Content   []struct {
		Text    string         `json:"text,omitzero"`
		Refusal string         `json:"refusal,omitzero"`
		Others  jsontext.Value `json:",embed"` //nolint:staticcheck // the option is this JSON library's own
	} `json:"content,omitzero"`
	Others jsontext.Value `json:",embed"` //nolint:staticcheck // the option is this JSON library's own
}

func (o output) text() string {
	var text strings.Builder
	for _, part := range o.Content {
		text.WriteString(part.Text + part.Refusal)
	}
	return text.String()
}

type decoder struct {
	reply *link.Reply
	items []output
	// spoke is whether any text has come, and speaking whether the open message's has.
	spoke, speaking bool
	whole           bool
}

// Decoder implements link.Protocol.
func (Protocol) Decoder(reply *link.Reply) link.Decoder { return &decoder{reply: reply} }

func (d *decoder) Event(data []byte) (last bool, err error) {
	if string(data) == "[DONE]" {
		return true, nil
	}
	var e event
	if err := link.Decode(data, &e); err != nil {
		return false, err
	}
	if e.Type == "error" || e.Error != nil {
		return false, link.Complain(data)
	}
	delta, _ := e.Delta.(string)
	switch strings.TrimPrefix(e.Type, "response.") {
	case "refusal.delta":
		d.reply.Stop = conversation.StopRefusal
		d.say(delta)
	case "output_text.delta":
		d.say(delta)
	case "reasoning_summary_text.delta", "reasoning_text.delta":
		d.reply.Think(delta)
	case "reasoning_summary_part.added":
		if e.SummaryIndex > 0 {
			d.reply.Think("\n\n")
		}
	case "function_call_arguments.delta":
		d.reply.Progress(len(delta))
	case "output_item.done":
		var done output
		if err := link.Decode(e.Item, &done); err != nil {
			return false, err
		}
		d.reply.Progress(len(e.Item))
		d.add(done)
	case "completed", "incomplete", "done", "failed":
		return true, d.finish(e)
	}
	return false, nil
}

func (d *decoder) say(text string) {
	if text == "" {
		return
	}
	if d.spoke && !d.speaking {
		d.reply.Say("\n\n")
	}
	d.spoke, d.speaking = true, true
	d.reply.Say(text)
}

func (d *decoder) add(done output) {
	switch done.Type {
	case "message":
		if !d.speaking {
			d.say(done.text())
		}
		d.speaking = false
		if strings.TrimSpace(done.text()) == "" {
			return
		}
	case "function_call":
		call := link.Sendable(d.reply.Call(done.CallID, done.Name, done.Arguments))
		done.CallID, done.Name, done.Arguments = call.ID, call.Name, call.Arguments
	}
	d.items = append(d.items, done)
}

func (d *decoder) finish(e event) error {
	if e.Response == nil {
		return nil
	}
	if e.Type == "response.failed" {
		return link.Complain(e.Response.Error)
	}
	switch reason := e.Response.Incomplete.Reason; reason {
	case "":
	case "max_output_tokens":
		d.reply.Stop = conversation.StopLength
	case "content_filter":
		d.reply.Stop = conversation.StopRefusal
	default:
		return link.Complain([]byte("the reply is incomplete (" + reason + ")"))
	}
	streamed := len(d.items) > 0
	for _, final := range e.Response.Output {
		if !streamed {
			d.add(final)
		} else if at := slices.IndexFunc(d.items, func(o output) bool { return o.ID == final.ID }); at >= 0 && d.items[at].Encrypted == "" {
			d.items[at].Encrypted = final.Encrypted
		}
	}
	usage := e.Response.Usage
	d.reply.Usage = conversation.Usage{Input: usage.Input, Output: usage.Output, CacheRead: usage.Details.Read, CacheWrite: usage.Details.Write}
	d.whole = true
	return nil
}

func (d *decoder) End() (whole bool, err error) {
	// As nothing is stored, reasoning can go back only with its content, and only
	// ahead of what it led to. Its followers' IDs are invalid without it.
	hollow := func(o output) bool { return o.Type == "reasoning" && o.Encrypted == "" && len(o.Content) == 0 }
	if n := len(d.items); n > 0 && !d.speaking && d.items[n-1].Type != "reasoning" && !slices.ContainsFunc(d.items, hollow) {
		d.reply.Native = d.items
	}
	return d.whole, nil
}
