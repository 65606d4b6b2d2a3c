package modelserver

import (
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"strings"

	"mirror/domain/conversation"
)

type geminiRequest struct {
	SystemInstruction geminiContent
	Contents          []geminiContent
	Tools             []struct {
		FunctionDeclarations []struct {
			Name, Description    string
			ParametersJSONSchema object
		}
	}
	GenerationConfig struct {
		ResponseMimeType   string
		ResponseJSONSchema object
		MaxOutputTokens    int
		ThinkingConfig     struct {
			IncludeThoughts bool
			ThinkingLevel   string
			ThinkingBudget  int
		}
	}
}

type geminiContent struct {
	Role  string
	Parts []struct {
		Text, ThoughtSignature string
		Thought                bool
		InlineData             *struct{ MimeType, Data string }
		FunctionCall           *struct {
			ID, Name string
			Args     json.RawMessage
		}
		FunctionResponse *struct {
			ID, Name string
			Response struct{ Output, Error string }
		}
	}
}

func readGemini(r *Request) error {
	var body geminiRequest
	if err := decodeStrictly(r.Body, &body); err != nil {
		return err
	}
	r.Model, _, _ = strings.Cut(path.Base(r.Path), ":")
	r.Effort, r.MaxTokens = strings.ToLower(body.GenerationConfig.ThinkingConfig.ThinkingLevel), body.GenerationConfig.MaxOutputTokens
	for _, part := range body.SystemInstruction.Parts {
		r.System += part.Text
	}
	for _, tools := range body.Tools {
		for _, tool := range tools.FunctionDeclarations {
			r.Tools = append(r.Tools, tool.Name)
		}
	}
	for _, content := range body.Contents {
		read := content.readUser
		if content.Role == "model" {
			read = content.readModel
		}
		if err := read(r); err != nil {
			return err
		}
	}
	return nil
}

func (c geminiContent) readModel(r *Request) error {
	m := r.reply()
	for _, part := range c.Parts {
		own := part.ThoughtSignature == signature(r.Model)
		if part.ThoughtSignature == "" && part.FunctionCall != nil && m.Calls == nil ||
			part.ThoughtSignature != "" && !own && part.ThoughtSignature != "skip_thought_signature_validator" {
			return errors.New("a thought_signature is missing or corrupted")
		}
		m.Signed, m.Text = m.Signed || own, m.Text+part.Text
		if call := part.FunctionCall; call != nil {
			m.Calls = append(m.Calls, conversation.Call{ID: call.ID, Name: call.Name, Arguments: string(call.Args)})
		}
	}
	return nil
}

func (c geminiContent) readUser(r *Request) error {
	if len(r.Messages) > 0 && r.Last().Calls != nil && len(r.Last().Calls) != len(c.Parts) {
		return errors.New("the turn after calls must hold one response for each")
	}
	for _, part := range c.Parts {
		if result := part.FunctionResponse; result != nil {
			r.Messages = append(r.Messages, Message{Role: conversation.Tool, CallID: result.ID, Text: result.Response.Output + result.Response.Error})
		} else if part.InlineData != nil {
			last := &r.Messages[len(r.Messages)-1]
			last.Images = append(last.Images, part.InlineData.Data)
		} else {
			r.Messages = append(r.Messages, Message{Role: conversation.Role(c.Role), Text: part.Text})
		}
	}
	return nil
}

func writeGemini(r Request, reply Reply) (opening, closing []string) {
	chunk := func(part object) string {
		return Event(encode(object{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}}}}))
	}
	for _, word := range words(reply.Reasoning) {
		opening = append(opening, chunk(object{"text": word, "thought": true}))
	}
	for _, word := range words(reply.Text) {
		opening = append(opening, chunk(object{"text": word}))
	}
	parts := []object{{"text": ""}}
	for i, call := range reply.Calls {
		parts = append(parts[:i], object{"functionCall": object{"id": call.ID, "name": call.Name, "args": wholeArguments(call)}})
	}
	parts[0]["thoughtSignature"] = signature(r.Model)
	for _, part := range parts {
		closing = append(closing, chunk(part))
	}
	finish := map[conversation.Stop]string{conversation.StopLength: "MAX_TOKENS", conversation.StopRefusal: "SAFETY"}[reply.Stop]
	u := reply.Usage
	usage := object{"promptTokenCount": u.Input, "cachedContentTokenCount": u.CacheRead, "candidatesTokenCount": u.Output - u.Output/2, "thoughtsTokenCount": u.Output / 2}
	return opening, append(closing, Event(encode(object{"candidates": []object{{"finishReason": cmp.Or(finish, "STOP")}}, "usageMetadata": usage})))
}
