// Package chat speaks Chat Completions, in the dialects of its many servers.
package chat

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"mirror/adapters/provider/link"
	"mirror/domain/conversation"
	"mirror/domain/model"
)

// The members that servers put reasoning in.
const (
	reasoningContent = "reasoning_content"
	reasoningPlain   = "reasoning"
	reasoningDetails = "reasoning_details"
)

// Protocol implements link.Protocol.
type Protocol struct{ link.Bearer }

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

func offer(tools []conversation.ToolSpec) []link.Object {
	offered := make([]link.Object, len(tools))
	for i, tool := range tools {
		function := link.Object{"name": tool.Name, "description": tool.Description, "parameters": jsontext.Value(tool.Parameters)}
		offered[i] = link.Object{"type": "function", "function": function}
	}
	return offered
}

// Frame implements link.Protocol.
func (Protocol) Frame(turn *link.Turn, system string, tools []conversation.ToolSpec) link.Frame {
	frame := link.Frame{Members: link.Object{}, List: "messages", Bound: isClaude(turn)}
	if len(tools) > 0 {
		frame.Members["tools"] = offer(tools)
	}
	var content any = system
	if marksCache(turn) {
		content = []link.Object{{"type": "text", "text": system, "cache_control": link.Object{"type": "ephemeral"}}}
	}
	if system != "" {
		frame.Items = []any{message{Role: "system", Content: content}}
	}
	return frame
}

func isClaude(turn *link.Turn) bool { return strings.Contains(turn.Model.ID, "claude") }

func marksCache(turn *link.Turn) bool {
	return turn.Endpoint.Service.Dialect.CacheMarkers && isClaude(turn) && !turn.Objected("cache_control")
}

// Encode implements link.Protocol.
func (Protocol) Encode(turn *link.Turn, messages []conversation.Message) []any {
	if messages[0].Role == conversation.Assistant {
		return []any{encodeReply(turn, messages[0])}
	}
	messages = link.LiftImages(messages)
	if turn.Objected("alternate") {
		messages = joinPrompts(messages)
	}
	var items []any
	for _, m := range messages {
		item := message{Role: string(m.Role), Content: m.Text}
		if m.Result != nil {
			item.CallID = m.Result.CallID
		}
		if len(m.Images) > 0 {
			parts := []link.Object{{"type": "text", "text": m.Text}}
			for _, image := range m.Images {
				parts = append(parts, link.Object{"type": "image_url", "image_url": link.Object{"url": link.DataURL(image)}})
			}
			item.Content = parts
		}
		items = append(items, item)
	}
	return items
}

// joinPrompts is for chat templates that want the roles to alternate.
func joinPrompts(messages []conversation.Message) (joined []conversation.Message) {
	for _, m := range messages {
		if n := len(joined) - 1; n >= 0 && joined[n].Role == conversation.User {
			joined[n].Text, joined[n].Images = joined[n].Text+"\n\n"+m.Text, append(joined[n].Images, m.Images...)
		} else {
			joined = append(joined, m)
		}
	}
	return joined
}

func encodeReply(turn *link.Turn, m conversation.Message) message {
	own := link.Native[native](m)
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

// Post implements link.Protocol.
func (Protocol) Post(turn *link.Turn) link.Post {
	service := turn.Endpoint.Service
	post := link.Post{
		Path: "chat/completions", Pace: link.AtOnce,
		Negotiable: []string{"max_completion_tokens", "thought_signature", "alternate", reasoningContent, reasoningDetails, reasoningPlain},
	}
	post.Options = effortOptions(service.Dialect.Effort, turn.Effort)
	post.Options["model"], post.Options["stream"] = turn.Model.ID, false
	if service.Protocol != model.ChatNonStreaming {
		post.Options["stream"], post.Pace = true, link.Steady
		turn.Offer(&post, "stream_options", link.Object{"include_usage": true})
	}
	if marksCache(turn) {
		turn.Offer(&post, "cache_control", link.Object{"type": "ephemeral"})
	}
	if service.Dialect.Effort == model.EffortTemplate && turn.Effort != "" {
		turn.Offer(&post, "chat_template_kwargs", link.Object{"enable_thinking": turn.Effort != model.EffortNone})
	}
	if turn.Schema != nil {
		post.Options["response_format"] = link.Object{"type": "json_schema", "json_schema": link.Object{"name": "answer", "strict": true, "schema": turn.Shape()}}
	}
	// A server that speaks of max_completion_tokens wants the name that it was not given.
	if turn.MaxTokens > 0 && service.Dialect.CompletionLimit != turn.Objected("max_completion_tokens") {
		post.Options["max_completion_tokens"] = turn.MaxTokens
	} else if turn.MaxTokens > 0 {
		post.Options["max_tokens"] = turn.MaxTokens
	}
	return post
}

func effortOptions(style model.EffortStyle, effort model.Effort) link.Object {
	options, on := link.Object{}, effort != model.EffortNone
	switch {
	case effort == "" || style == model.EffortOmitted:
		return options
	case style == model.EffortObject:
		return link.Object{"reasoning": link.Object{"effort": effort}}
	case style == model.EffortThinking && on:
		options["thinking"] = link.Object{"type": "enabled"}
	case style == model.EffortThinking:
		options["thinking"] = link.Object{"type": "disabled"}
	}
	if on || style == model.EffortField {
		options["reasoning_effort"] = effort
	}
	return options
}
