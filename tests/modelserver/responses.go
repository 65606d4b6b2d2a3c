package modelserver

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"mirror/domain/conversation"
)

type responsesRequest struct {
	Model, Instructions string
	Stream              bool
	Store               *bool
	Include             []string
	Text                struct{ Format object }
	Reasoning           struct{ Effort, Summary string }
	CacheKey            string `json:"prompt_cache_key"`
	Tier                string `json:"service_tier"`
	MaxOutputTokens     int    `json:"max_output_tokens"`
	Tools               []struct {
		toolSpec
		Type   string
		Strict bool
	}
	Input []responsesItem
}

type responsesItem struct {
	Type, ID, Role, Status, Phase, Name, Arguments string
	CallID                                         string `json:"call_id"`
	Encrypted                                      string `json:"encrypted_content"`
	Summary                                        *[]struct{ Type, Text string }
	Content, Output                                json.RawMessage
}

type responsesPart struct {
	Type, Text, Detail string
	ImageURL           string `json:"image_url"`
	Annotations        []object
}

func readResponses(r *Request) error {
	var body responsesRequest
	if err := decodeStrictly(r.Body, &body); err != nil {
		return err
	}
	r.Model, r.Effort, r.MaxTokens, r.System = body.Model, body.Reasoning.Effort, body.MaxOutputTokens, body.Instructions
	if body.Store == nil || *body.Store || len(body.CacheKey) > 64 {
		return errors.New("store must be false, and the cache key short")
	}
	for _, tool := range body.Tools {
		r.Tools = append(r.Tools, tool.Name)
	}
	for _, item := range body.Input {
		if err := item.addTo(r); err != nil {
			return err
		}
	}
	return nil
}

func readCodex(r *Request) error {
	if r.Header.Get("Chatgpt-Account-Id") == "" || r.Header.Get("Originator") == "" || r.Field("max_output_tokens") != "" {
		return errors.New("a header is missing, or a parameter is unsupported")
	}
	return readResponses(r)
}

func (item responsesItem) addTo(r *Request) error {
	m := Message{Role: conversation.Role(item.Role), CallID: item.CallID}
	if content := append(item.Content, item.Output...); content != nil {
		parts, err := decodeContent[responsesPart](content, "input_text")
		if err != nil {
			return err
		}
		for _, part := range parts {
			if m.Text += part.Text; part.Type == "input_image" {
				m.Images = append(m.Images, imageOf(part.ImageURL))
			}
		}
	}
	switch {
	case item.Role == "developer":
		r.System = m.Text
	case item.Role == "user":
		r.Messages = append(r.Messages, m)
	case item.Type == "function_call_output":
		m.Role = conversation.Tool
		r.Messages = append(r.Messages, m)
	case item.Type == "reasoning":
		if item.Encrypted != signature(r.Model) || item.Summary == nil {
			return errors.New("the encrypted content could not be verified")
		}
		r.reply().Signed = true
	case item.Type == "function_call":
		r.reply().Calls = append(r.reply().Calls, conversation.Call{ID: item.CallID, Name: item.Name, Arguments: item.Arguments})
	case item.Role == "assistant":
		r.reply().Text += m.Text
	default:
		return fmt.Errorf("unknown item %s %s", item.Type, item.Role)
	}
	return nil
}

// reply returns the reply that the messages end in, starting one if need be.
func (r *Request) reply() *Message {
	if len(r.Messages) == 0 || r.Last().Role != conversation.Assistant {
		r.Messages = append(r.Messages, Message{Role: conversation.Assistant})
	}
	return &r.Messages[len(r.Messages)-1]
}

func writeResponses(r Request, reply Reply) (opening, closing []string) {
	done := func(item object) string { return typed("response.output_item.done", object{"item": item}) }
	opening = append(opening, typed("response.created", object{"response": object{"status": "in_progress", "error": nil}}))
	if reply.Reasoning != "" {
		opening = append(opening, typed("response.output_item.added", object{"item": object{"type": "reasoning", "id": "rs_1", "encrypted_content": "part"}}))
		for _, word := range words(reply.Reasoning) {
			opening = append(opening, typed("response.reasoning_summary_text.delta", object{"delta": word}))
		}
		opening = append(opening, done(object{"type": "reasoning", "id": "rs_1", "summary": []object{}, "encrypted_content": signature(r.Model)}))
	}
	for _, word := range words(reply.Text) {
		opening = append(opening, typed("response.output_text.delta", object{"delta": word}))
	}
	if reply.Text != "" {
		content := []object{{"type": "output_text", "text": reply.Text, "annotations": []object{}}}
		closing = append(closing, done(object{"type": "message", "id": "msg_1", "role": "assistant", "phase": "final_answer", "content": content}))
	}
	for _, call := range reply.Calls {
		closing = append(closing, typed("response.function_call_arguments.delta", object{"delta": call.Arguments}),
			done(object{"type": "function_call", "id": "fc_1", "status": "completed", "call_id": call.ID, "name": call.Name, "arguments": call.Arguments}))
	}
	details := object{"cached_tokens": reply.Usage.CacheRead, "cache_write_tokens": reply.Usage.CacheWrite}
	response := object{"output": []object{}, "usage": object{"input_tokens": reply.Usage.Input, "output_tokens": reply.Usage.Output, "input_tokens_details": details}}
	var end string
	if reason := map[conversation.Stop]string{conversation.StopLength: "max_output_tokens", conversation.StopRefusal: "content_filter"}[reply.Stop]; reason != "" {
		end, response["incomplete_details"] = "response.incomplete", object{"reason": reason}
	}
	return opening, append(closing, typed(cmp.Or(end, "response.completed"), object{"response": response}))
}
