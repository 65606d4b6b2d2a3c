package modelserver

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"mirror/domain/conversation"
)

type anthropicRequest struct {
	Model, Speed string
	Stream       bool
	MaxTokens    int `json:"max_tokens"`
	System       []anthropicBlock
	Thinking     struct {
		Type, Display string
		Budget        int `json:"budget_tokens"`
	}
	Output struct {
		Effort string
		Format object
	} `json:"output_config"`
	Tools []struct {
		Name, Description string
		Schema            object `json:"input_schema"`
	}
	Messages []struct {
		Role    conversation.Role
		Content []anthropicBlock
	}
}

type anthropicBlock struct {
	Type, Text, Thinking, Signature, ID, Name string
	Input, Content                            json.RawMessage
	CallID                                    string `json:"tool_use_id"`
	IsError                                   bool   `json:"is_error"`
	CacheControl                              object `json:"cache_control"`
	Source                                    map[string]string
}

func readAnthropic(r *Request) error {
	var body anthropicRequest
	if err := decodeStrictly(r.Body, &body); err != nil {
		return err
	}
	r.Model, r.Effort, r.MaxTokens = body.Model, body.Output.Effort, body.MaxTokens
	switch budget := body.Thinking.Budget; {
	case r.Header.Get("Anthropic-Version") == "" || r.MaxTokens == 0:
		return errors.New("the version and an output limit are required")
	case body.Thinking.Type == "enabled" && (budget < 1024 || budget >= r.MaxTokens):
		return errors.New("the budget is out of range")
	case strings.Count(string(r.Body), `"cache_control":`) > 4:
		return errors.New("too many cache markers")
	}
	for _, block := range body.System {
		r.System += block.Text
	}
	for _, tool := range body.Tools {
		r.Tools = append(r.Tools, tool.Name)
	}
	for _, sent := range body.Messages {
		if len(sent.Content) == 0 {
			return errors.New("a message has no content")
		}
		before := r.binding()
		for _, block := range sent.Content {
			if err := block.addTo(r, sent.Role, before); err != nil {
				return err
			}
		}
	}
	return nil
}

// binding is the signature of a reply that follows all that the request holds so far.
func (r Request) binding() string {
	return signature(encode([]any{r.Model, r.System, r.Tools, r.Messages}))
}

func (b anthropicBlock) addTo(r *Request, role conversation.Role, binding string) error {
	switch {
	case b.Type == "text" && strings.TrimSpace(b.Text) == "":
		return errors.New("text blocks must not be blank")
	case b.Type == "thinking" && b.Signature != binding:
		return errors.New("the block is bound to a different conversation")
	case b.Type == "thinking":
		r.reply().Signed, r.reply().Reasoning = true, b.Thinking
	case b.Type == "tool_use":
		r.reply().Calls = append(r.reply().Calls, conversation.Call{ID: b.ID, Name: b.Name, Arguments: string(b.Input)})
	case role == conversation.Assistant:
		r.reply().Text += b.Text
	case b.Type == "image":
		last := &r.Messages[len(r.Messages)-1]
		last.Images = append(last.Images, b.Source["data"])
	case b.Type == "tool_result":
		parts, err := decodeContent[anthropicBlock](b.Content, "text")
		m := Message{Role: conversation.Tool, CallID: b.CallID}
		for _, part := range parts {
			if m.Text += part.Text; part.Type == "image" {
				m.Images = append(m.Images, part.Source["data"])
			}
		}
		if b.IsError && m.Images != nil {
			return errors.New("an error result holds only text")
		}
		r.Messages = append(r.Messages, m)
		return err
	default:
		r.Messages = append(r.Messages, Message{Role: role, Text: b.Text})
	}
	return nil
}

func writeAnthropic(r Request, reply Reply) (opening, closing []string) {
	index := -1
	block := func(start object, kind, member string, pieces []string) []string {
		index++
		events := []string{typed("content_block_start", object{"index": index, "content_block": start})}
		for _, piece := range pieces {
			events = append(events, typed("content_block_delta", object{"index": index, "delta": object{"type": kind, member: piece}}))
		}
		if kind == "thinking_delta" {
			events = append(events, typed("content_block_delta", object{"index": index, "delta": object{"type": "signature_delta", "signature": r.binding()}}))
		}
		return append(events, typed("content_block_stop", object{"index": index}))
	}
	u := reply.Usage
	usage := object{"input_tokens": u.Input - u.CacheRead - u.CacheWrite, "cache_read_input_tokens": u.CacheRead, "cache_creation_input_tokens": u.CacheWrite}
	opening = append(opening, typed("message_start", object{"message": object{"usage": usage}}))
	if reply.Reasoning != "" {
		opening = append(opening, block(object{"type": "thinking", "thinking": ""}, "thinking_delta", "thinking", words(reply.Reasoning))...)
	}
	if reply.Text != "" {
		opening = append(opening, block(object{"type": "text", "text": ""}, "text_delta", "text", words(reply.Text))...)
	}
	stop := "end_turn"
	for _, call := range reply.Calls {
		start := object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": object{}}
		stop, closing = "tool_use", append(closing, block(start, "input_json_delta", "partial_json", halves(call.Arguments))...)
	}
	early := map[conversation.Stop]string{conversation.StopLength: "max_tokens", conversation.StopRefusal: "refusal", conversation.StopPaused: "pause_turn"}
	end := object{"delta": object{"stop_reason": cmp.Or(early[reply.Stop], stop)}, "usage": object{"output_tokens": u.Output}}
	return opening, append(closing, typed("message_delta", end), typed("message_stop", object{}))
}
