package modelserver

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"mirror/domain/conversation"
)

type chatRequest struct {
	Model               string
	Stream              bool
	StreamOptions       object `json:"stream_options"`
	MaxTokens           int    `json:"max_tokens"`
	MaxCompletionTokens int    `json:"max_completion_tokens"`
	ReasoningEffort     string `json:"reasoning_effort"`
	ResponseFormat      object `json:"response_format"`
	Reasoning           struct{ Effort string }
	Thinking            object
	TemplateArguments   object `json:"chat_template_kwargs"`
	CacheControl        object `json:"cache_control"`
	Tools               []struct {
		Type     string
		Function toolSpec
	}
	Messages []chatMessage
}

type toolSpec struct {
	Name, Description string
	Parameters        object
}

type chatMessage struct {
	Role             string
	Content          json.RawMessage
	Reasoning        string
	ReasoningContent string   `json:"reasoning_content"`
	ReasoningDetails []object `json:"reasoning_details"`
	ToolCallID       string   `json:"tool_call_id"`
	ToolCalls        []struct {
		ID, Type     string
		Function     struct{ Name, Arguments string }
		ExtraContent object `json:"extra_content"`
	} `json:"tool_calls"`
}

type chatPart struct {
	Type, Text   string
	ImageURL     struct{ URL string } `json:"image_url"`
	CacheControl object               `json:"cache_control"`
}

func readChat(r *Request) error {
	var body chatRequest
	if err := decodeStrictly(r.Body, &body); err != nil {
		return err
	}
	r.Model, r.Effort = body.Model, cmp.Or(body.ReasoningEffort, body.Reasoning.Effort)
	r.MaxTokens = cmp.Or(body.MaxTokens, body.MaxCompletionTokens)
	if body.StreamOptions != nil && !body.Stream {
		return errors.New("a reply that is not streamed takes no options for it")
	}
	for _, tool := range body.Tools {
		r.Tools = append(r.Tools, tool.Function.Name)
	}
	for i, sent := range body.Messages {
		m, err := sent.read()
		switch {
		case err != nil:
			return err
		case m.Role == "system" && i == 0:
			r.System = m.Text
		case m.Role == conversation.Assistant && m.Reasoning == "" && strings.HasPrefix(r.Model, "Beam"):
			return errors.New("missing_required_parameter: reasoning_content")
		default:
			r.Messages = append(r.Messages, m)
		}
	}
	return nil
}

func (sent chatMessage) read() (Message, error) {
	m := Message{Role: conversation.Role(sent.Role), Reasoning: sent.ReasoningContent + sent.Reasoning, CallID: sent.ToolCallID}
	parts, err := decodeContent[chatPart](sent.Content, "text")
	for _, part := range parts {
		m.Text += part.Text
		if part.Type == "image_url" {
			m.Images = append(m.Images, imageOf(part.ImageURL.URL))
		}
	}
	if m.Images != nil && m.Role != conversation.User {
		err = errors.New("only the user sends pictures")
	}
	for _, call := range sent.ToolCalls {
		m.Calls = append(m.Calls, conversation.Call{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
	}
	return m, err
}

func writeChat(r Request, reply Reply) (opening, closing []string) {
	finish := map[conversation.Stop]string{conversation.StopLength: "length", conversation.StopRefusal: "content_filter"}[reply.Stop]
	if len(reply.Calls) > 0 {
		finish = cmp.Or(finish, "tool_calls")
	}
	finish = cmp.Or(finish, "stop")
	usage := object{
		"prompt_tokens": reply.Usage.Input, "completion_tokens": reply.Usage.Output,
		"prompt_tokens_details": object{"cached_tokens": reply.Usage.CacheRead, "cache_write_tokens": reply.Usage.CacheWrite},
	}
	if r.Field("stream") != "true" {
		var calls []object
		for _, call := range reply.Calls {
			calls = append(calls, object{"id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": call.Arguments}})
		}
		message := object{"role": "assistant", "content": reply.Text, "reasoning_content": reply.Reasoning, "tool_calls": calls}
		return nil, []string{encode(object{"choices": []object{{"message": message, "finish_reason": finish}}, "usage": usage})}
	}
	chunk := func(delta object, finish any) string {
		return Event(encode(object{"object": "chat.completion.chunk", "choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}}}))
	}
	opening = append(opening, chunk(object{"role": "assistant", "content": nil}, nil))
	for _, word := range words(reply.Reasoning) {
		opening = append(opening, chunk(object{"reasoning_content": word}, nil))
	}
	for _, word := range words(reply.Text) {
		opening = append(opening, chunk(object{"content": word}, nil))
	}
	for i, call := range reply.Calls {
		first := object{"index": i, "id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": ""}}
		closing = append(closing, chunk(object{"tool_calls": []object{first}}, nil))
		for _, half := range halves(call.Arguments) {
			closing = append(closing, chunk(object{"tool_calls": []object{{"index": i, "function": object{"arguments": half}}}}, nil))
		}
	}
	return opening, append(closing, chunk(object{}, finish), Event(encode(object{"choices": []object{}, "usage": usage})), Event("[DONE]"))
}
