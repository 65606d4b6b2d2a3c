// Package chat speaks Chat Completions, in the dialects of its many servers.
package chat

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"mirror/adapters/provider/wire"
	"mirror/domain/conversation"
	"mirror/domain/model"
)

// The members that servers put reasoning in.
const (
	reasoningContent = "reasoning_content"
	reasoningPlain   = "reasoning"
	reasoningDetails = "reasoning_details"
)

// Protocol implements wire.Protocol.
type Protocol struct{ wire.Bearer }

type message struct {
	Role             string     `json:"role"`
	CallID           string     `json:"tool_call_id,omitzero"`
	Content          any        `json:"content"`
	ReasoningContent *string    `json:"reasoning_content,omitzero"`
	Reasoning        string     `json:"reasoning,omitzero"`
	Details          []detail   `json:"reasoning_details,omitzero"`
	Calls            []sentCall `json:"tool_calls,omitzero"`
}

type sentCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	Extra jsontext.Value `json:"extra_content,omitzero"`
}

// native is what a reply's own model gets back besides its text and calls.
type native struct {
	// Plain says that the reasoning came as reasoning, not as reasoning_content.
	Plain   bool     `json:"plain,omitzero"`
	Details []detail `json:"details,omitzero"`
	// Extras are the calls' signatures, by their IDs.
	Extras map[string]jsontext.Value `json:"extras,omitzero"`
}

func offer(tools []conversation.ToolSpec) []wire.Object {
	offered := make([]wire.Object, len(tools))
	for i, tool := range tools {
		function := wire.Object{"name": tool.Name, "description": tool.Description, "parameters": jsontext.Value(tool.Parameters)}
		offered[i] = wire.Object{"type": "function", "function": function}
	}
	return offered
}

// Frame implements wire.Protocol.
func (Protocol) Frame(turn *wire.Turn, system string, tools []conversation.ToolSpec) wire.Frame {
	frame := wire.Frame{Members: wire.Object{}, List: "messages", Bound: isClaude(turn)}
	if len(tools) > 0 {
		frame.Members["tools"] = offer(tools)
	}
	var content any = system
	if marksCache(turn) {
		content = []wire.Object{{"type": "text", "text": system, "cache_control": wire.Object{"type": "ephemeral"}}}
	}
	if system != "" {
		frame.Items = []any{message{Role: "system", Content: content}}
	}
	return frame
}

func isClaude(turn *wire.Turn) bool { return strings.Contains(turn.Model.ID, "claude") }

func marksCache(turn *wire.Turn) bool {
	return turn.Endpoint.Service.Dialect.CacheMarkers && isClaude(turn) && !turn.Objected("cache_control")
}

// Encode implements wire.Protocol.
func (Protocol) Encode(turn *wire.Turn, messages []conversation.Message) []any {
	if messages[0].Role == conversation.Assistant {
		return []any{encodeReply(turn, messages[0])}
	}
	var items []any
	for _, m := range wire.LiftImages(messages) {
		item := message{Role: string(m.Role), Content: m.Text}
		if m.Result != nil {
			item.CallID = m.Result.CallID
		}
		if len(m.Images) > 0 {
			parts := []wire.Object{{"type": "text", "text": m.Text}}
			for _, image := range m.Images {
				parts = append(parts, wire.Object{"type": "image_url", "image_url": wire.Object{"url": wire.DataURL(image)}})
			}
			item.Content = parts
		}
		items = append(items, item)
	}
	return items
}

func encodeReply(turn *wire.Turn, m conversation.Message) message {
	own := wire.Native[native](m)
	item := message{Role: "assistant", Content: m.Text}
	switch dialect := turn.Endpoint.Service.Dialect; {
	case dialect.NeedsReasoning:
		item.ReasoningContent = new(cmp.Or(m.Reasoning, dialect.BlankReasoning))
	case own.Details != nil && !turn.Objected(reasoningDetails):
		item.Details = own.Details
	case own.Plain && !turn.Objected(reasoningPlain):
		item.Reasoning = m.Reasoning
	case !own.Plain && m.Reasoning != "" && !isClaude(turn) && !turn.Objected(reasoningContent):
		item.ReasoningContent = &m.Reasoning
	}
	for _, call := range m.Calls {
		sent := sentCall{ID: call.ID, Type: "function", Extra: own.Extras[call.ID]}
		sent.Function.Name, sent.Function.Arguments = call.Name, call.Arguments
		if m.Native == nil && turn.Objected("thought_signature") {
			sent.Extra = jsontext.Value(`{"google":{"thought_signature":"skip_thought_signature_validator"}}`)
		}
		item.Calls = append(item.Calls, sent)
	}
	return item
}

// Post implements wire.Protocol.
func (Protocol) Post(turn *wire.Turn) wire.Post {
	service := turn.Endpoint.Service
	post := wire.Post{
		Path: "chat/completions", Whole: service.Protocol == model.ChatNonStreaming,
		Negotiable: []string{"max_completion_tokens", "thought_signature", reasoningContent, reasoningDetails, reasoningPlain},
	}
	post.Options = effortOptions(service.Dialect.Effort, turn.Effort)
	post.Options["model"], post.Options["stream"] = turn.Model.ID, !post.Whole
	if !post.Whole {
		turn.Offer(&post, "stream_options", wire.Object{"include_usage": true})
	}
	if marksCache(turn) {
		turn.Offer(&post, "cache_control", wire.Object{"type": "ephemeral"})
	}
	if service.Dialect.Effort == model.EffortTemplate && turn.Effort != "" {
		turn.Offer(&post, "chat_template_kwargs", wire.Object{"enable_thinking": turn.Effort != model.EffortNone})
	}
	// A server that speaks of max_completion_tokens wants the name that it was not given.
	if turn.MaxTokens > 0 && service.Dialect.CompletionLimit != turn.Objected("max_completion_tokens") {
		post.Options["max_completion_tokens"] = turn.MaxTokens
	} else if turn.MaxTokens > 0 {
		post.Options["max_tokens"] = turn.MaxTokens
	}
	return post
}

func effortOptions(style model.EffortStyle, effort model.Effort) wire.Object {
	options, on := wire.Object{}, effort != model.EffortNone
	switch {
	case effort == "" || style == model.EffortOmitted:
		return options
	case style == model.EffortObject:
		return wire.Object{"reasoning": wire.Object{"effort": effort}}
	case style == model.EffortThinking && on:
		options["thinking"] = wire.Object{"type": "enabled"}
	case style == model.EffortThinking:
		options["thinking"] = wire.Object{"type": "disabled"}
	}
	if on || style == model.EffortField {
		options["reasoning_effort"] = effort
	}
	return options
}
