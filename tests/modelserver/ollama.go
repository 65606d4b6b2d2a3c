package modelserver

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"

	"mirror/domain/conversation"
	"mirror/domain/model"
)

type ollamaRequest struct {
	Model                   string
	Stream, Truncate, Shift bool
	Think                   any
	Format                  object
	Options                 map[string]int
	Tools                   []struct {
		Type     string
		Function toolSpec
	}
	Messages []struct {
		Role, Content, Thinking string
		Images                  []string
		ToolName                string `json:"tool_name"`
		CallID                  string `json:"tool_call_id"`
		Calls                   []struct {
			ID       string
			Function struct {
				Name      string
				Arguments json.RawMessage
			}
		} `json:"tool_calls"`
	}
}

func readOllama(r *Request) error {
	var body ollamaRequest
	if err := decodeStrictly(r.Body, &body); err != nil {
		return err
	}
	r.Model, r.MaxTokens = body.Model, body.Options["num_predict"]
	r.Effort, _ = body.Think.(string)
	for _, tool := range body.Tools {
		r.Tools = append(r.Tools, tool.Function.Name)
	}
	for _, sent := range body.Messages {
		m := Message{Role: conversation.Role(sent.Role), Text: sent.Content, Reasoning: sent.Thinking, Images: sent.Images, CallID: sent.CallID}
		for _, call := range sent.Calls {
			m.Calls = append(m.Calls, conversation.Call{ID: call.ID, Name: call.Function.Name, Arguments: string(call.Function.Arguments)})
		}
		if sent.Role == "system" {
			r.System = m.Text
		} else {
			r.Messages = append(r.Messages, m)
		}
	}
	return nil
}

func writeOllama(_ Request, reply Reply) (opening, closing []string) {
	line := func(message object) string { return encode(object{"message": message, "done": false}) + "\n" }
	for _, word := range words(reply.Reasoning) {
		opening = append(opening, line(object{"content": "", "thinking": word}))
	}
	for _, word := range words(reply.Text) {
		opening = append(opening, line(object{"content": word}))
	}
	for _, call := range reply.Calls {
		closing = append(closing, line(object{"tool_calls": []object{{"id": call.ID, "function": object{"name": call.Name, "arguments": wholeArguments(call)}}}}))
	}
	u := reply.Usage
	end := object{
		"done": true, "done_reason": cmp.Or(string(reply.Stop), "stop"),
		"prompt_eval_count": u.Input, "prompt_eval_cached_count": u.CacheRead, "eval_count": u.Output,
	}
	return opening, append(closing, encode(end)+"\n")
}

// Publish adds to the models that can be pulled.
func (s *Server) Publish(models ...model.Info) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.registry = append(s.registry, models...)
}

// named returns the model that the request's body names.
func named(r *http.Request, among []model.Info) (info model.Info, found bool) {
	var body struct{ Model string }
	_ = json.NewDecoder(r.Body).Decode(&body)
	if at := slices.IndexFunc(among, func(m model.Info) bool { return m.ID == body.Model }); at >= 0 {
		return among[at], true
	}
	return info, false
}

func (s *Server) show(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	info, _ := named(r, s.models)
	capabilities := []string{"completion", "tools"}
	if !info.NoReasoning {
		capabilities = append(capabilities, "thinking")
	}
	if !info.TextOnly {
		capabilities = append(capabilities, "vision")
	}
	flush(w, encode(object{"capabilities": capabilities, "model_info": object{"general.architecture": "llama", "llama.context_length": info.Window}}))
}

func (s *Server) pull(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	info, found := named(r, s.registry)
	flush(w, `{"status":"pulling manifest"}`+"\n")
	if !found {
		flush(w, `{"error":"pull model manifest: file does not exist"}`+"\n")
		return
	}
	s.models = append(s.models, info)
	flush(w, `{"status":"pulling 74701a8c35f6","total":100,"completed":50}`+"\n", `{"status":"pulling 74701a8c35f6","total":100,"completed":100}`+"\n", `{"status":"success"}`+"\n")
}
