// Package ollama speaks Ollama's own API, the only one of its APIs that can set
// the context window.
package ollama

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"mirror/adapters/provider/chat"
	"mirror/adapters/provider/link"
	"mirror/domain/conversation"
	"mirror/domain/model"
)

// localWindow is the most that a local model is loaded with unasked. Ollama's own
// default may be 4096, and a model's trained window may not fit in memory.
const localWindow = 65536

// Protocol implements link.Protocol.
type Protocol struct{ link.Bearer }

type message struct {
	Role     string   `json:"role"`
	Content  string   `json:"content"`
	Thinking string   `json:"thinking,omitzero"`
	Images   [][]byte `json:"images,omitzero"`
	Calls    []call   `json:"tool_calls,omitzero"`
	ToolName string   `json:"tool_name,omitzero"`
	CallID   string   `json:"tool_call_id,omitzero"`
}

type call struct {
	ID       string   `json:"id"`
	Function function `json:"function"`
}

type function struct {
	Name      string         `json:"name"`
	Arguments jsontext.Value `json:"arguments"`
}

// path allows for a base URL that names one of the server's APIs.
func path(endpoint model.Endpoint, name string) string {
	if base := strings.TrimRight(endpoint.BaseURL, "/"); strings.HasSuffix(base, "/v1") || strings.HasSuffix(base, "/api") {
		return "../api/" + name
	}
	return "api/" + name
}

// Frame implements link.Protocol.
func (Protocol) Frame(turn *link.Turn, system string, tools []conversation.ToolSpec) link.Frame {
	return chat.Protocol{}.Frame(turn, system, tools)
}

// Encode implements link.Protocol.
func (Protocol) Encode(_ *link.Turn, messages []conversation.Message) (items []any) {
	for _, m := range link.LiftImages(messages) {
		item := message{Role: string(m.Role), Content: m.Text, Thinking: m.Reasoning}
		if m.Result != nil {
			item.ToolName, item.CallID = m.Result.Name, m.Result.CallID
		}
		for _, image := range m.Images {
			item.Images = append(item.Images, image.Data)
		}
		for _, c := range m.Calls {
			item.Calls = append(item.Calls, call{c.ID, function{c.Name, jsontext.Value(c.Arguments)}})
		}
		items = append(items, item)
	}
	return items
}

// Post implements link.Protocol.
func (Protocol) Post(turn *link.Turn) link.Post {
	options := link.Object{}
	if turn.Endpoint.Service.Local {
		options["num_ctx"] = cmp.Or(turn.Model.Window, localWindow)
	}
	if turn.MaxTokens > 0 {
		options["num_predict"] = turn.MaxTokens
	}
	post := link.Post{
		Path:    path(turn.Endpoint, "chat"),
		Options: link.Object{"model": turn.Model.ID, "stream": true, "truncate": false, "shift": false, "options": options},
	}
	if turn.Schema != nil {
		post.Options["format"] = turn.Shape()
	}
	switch turn.Effort {
	case "":
	case model.EffortNone:
		post.Options["think"] = false
	case model.EffortLow, model.EffortMedium, model.EffortHigh:
		post.Options["think"] = turn.Effort
	default:
		post.Options["think"] = true
		if len(turn.Model.Efforts) > 0 {
			post.Options["think"] = turn.Effort
		}
	}
	return post
}

type decoder struct {
	reply *link.Reply
	whole bool
}

// Decoder implements link.Protocol.
func (Protocol) Decoder(reply *link.Reply) link.Decoder { return &decoder{reply: reply} }

func (d *decoder) Event(data []byte) (last bool, err error) {
	var line struct {
		Error   any     `json:"error"`
		Message message `json:"message"`
		Done    bool    `json:"done"`
		Reason  string  `json:"done_reason"`
		Input   int     `json:"prompt_eval_count"`
		Cached  int     `json:"prompt_eval_cached_count"`
		Output  int     `json:"eval_count"`
	}
	if err := link.Decode(data, &line); err != nil {
		return false, err
	}
	if line.Error != nil {
		return false, link.Complain(data)
	}
	d.reply.Think(line.Message.Thinking)
	d.reply.Say(line.Message.Content)
	for _, c := range line.Message.Calls {
		d.reply.Progress(len(c.Function.Name) + len(c.Function.Arguments))
		d.reply.Call(c.ID, c.Function.Name, string(c.Function.Arguments))
	}
	if line.Reason == "length" {
		d.reply.Stop = conversation.StopLength
	}
	d.reply.Usage = conversation.Usage{Input: line.Input, CacheRead: line.Cached, Output: line.Output}
	d.whole = line.Done
	return line.Done, nil
}

func (d *decoder) End() (whole bool, err error) {
	return d.whole, d.reply.CheckPrompt("Update Ollama, or use a model with a larger window.")
}
