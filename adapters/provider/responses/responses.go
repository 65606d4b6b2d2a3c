// Package responses speaks OpenAI's Responses API, without storing anything there.
package responses

import (
	"context"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"mirror/adapters/provider/chat"
	"mirror/adapters/provider/link"
	"mirror/domain/conversation"
	"mirror/domain/model"
)

const (
	leastOutputLimit = 16
	longestCacheKey  = 64
)

// Protocol implements link.Protocol.
type Protocol struct{ link.Bearer }

type item struct {
	Type      string `json:"type"`
	Role      string `json:"role,omitzero"`
	Content   []part `json:"content,omitzero"`
	CallID    string `json:"call_id,omitzero"`
	Name      string `json:"name,omitzero"`
	Arguments string `json:"arguments,omitzero"`
	Output    any    `json:"output,omitzero"`
}

type part struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitzero"`
	ImageURL string `json:"image_url,omitzero"`
	Detail   string `json:"detail,omitzero"`
}

// Frame implements link.Protocol.
func (Protocol) Frame(turn *link.Turn, system string, tools []conversation.ToolSpec) link.Frame {
	frame := link.Frame{Members: link.Object{}, List: "input"}
	var offered []link.Object
	for _, tool := range tools {
		offered = append(offered, link.Object{
			"type": "function", "name": tool.Name, "description": tool.Description,
			"parameters": jsontext.Value(tool.Parameters), "strict": false,
		})
	}
	if offered != nil {
		frame.Members["tools"] = offered
	}
	// An item is cached where instructions may not be, but some servers take only those.
	if turn.Objected("instructions") || turn.Objected("developer") {
		frame.Members["instructions"] = system
	} else if system != "" {
		frame.Items = []any{item{Type: "message", Role: "developer", Content: input(conversation.Message{Text: system})}}
	}
	return frame
}

// Encode implements link.Protocol.
func (Protocol) Encode(_ *link.Turn, messages []conversation.Message) (items []any) {
	for _, m := range messages {
		switch {
		case m.Role == conversation.Assistant:
			items = encodeReply(m)
		case m.Result == nil:
			items = append(items, item{Type: "message", Role: "user", Content: input(m)})
		case len(m.Images) == 0:
			items = append(items, item{Type: "function_call_output", CallID: m.Result.CallID, Output: m.Text})
		default:
			items = append(items, item{Type: "function_call_output", CallID: m.Result.CallID, Output: input(m)})
		}
	}
	return items
}

func encodeReply(m conversation.Message) (items []any) {
	for _, own := range link.Native[[]jsontext.Value](m) {
		items = append(items, own)
	}
	if items != nil {
		return items
	}
	if strings.TrimSpace(m.Text) != "" {
		items = append(items, item{Type: "message", Role: "assistant", Content: []part{{Type: "output_text", Text: m.Text}}})
	}
	for _, call := range m.Calls {
		items = append(items, item{Type: "function_call", CallID: call.ID, Name: call.Name, Arguments: call.Arguments})
	}
	return items
}

func input(m conversation.Message) []part {
	parts := []part{{Type: "input_text", Text: m.Text}}
	for _, image := range m.Images {
		parts = append(parts, part{Type: "input_image", ImageURL: link.DataURL(image), Detail: "auto"})
	}
	return parts
}

// Post implements link.Protocol.
func (Protocol) Post(turn *link.Turn) link.Post {
	post := link.Post{
		Path:       "responses",
		Options:    link.Object{"model": turn.Model.ID, "stream": true, "store": false},
		Negotiable: []string{"instructions", "developer", "summary"},
	}
	if !turn.Model.NoReasoning {
		reasoning := link.Object{}
		if turn.Effort != "" {
			reasoning["effort"] = turn.Effort
		}
		if !turn.Objected("summary") {
			reasoning["summary"] = "auto"
		}
		turn.Offer(&post, "reasoning", reasoning)
		turn.Offer(&post, "include", []string{"reasoning.encrypted_content"})
	}
	if turn.CacheKey != "" {
		turn.Offer(&post, "prompt_cache_key", turn.CacheKey[:min(len(turn.CacheKey), longestCacheKey)])
	}
	if turn.Schema != nil {
		post.Options["text"] = link.Object{"format": link.Object{"type": "json_schema", "name": "answer", "strict": true, "schema": turn.Shape()}}
	}
	if turn.Fast {
		turn.Offer(&post, link.TierOption, "priority")
	}
	if turn.MaxTokens > 0 {
		post.Options["max_output_tokens"] = max(turn.MaxTokens, leastOutputLimit)
	}
	return post
}

// List implements link.Protocol.
func (Protocol) List(ctx context.Context, conn *link.Conn) ([]model.Info, error) {
	return chat.Protocol{}.List(ctx, conn)
}
