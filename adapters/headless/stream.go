package headless

import (
	"cmp"
	"encoding/json"

	"mirror/domain/conversation"
	"mirror/ports"
)

type sessionStarted struct {
	head
	Conversation *string `json:"conversation_id"`
	Dir          string  `json:"cwd"`
	Provider     string  `json:"provider"`
	Model        string  `json:"model"`
	Mode         string  `json:"approval_mode"`
}

type textEvent struct {
	head
	Text string `json:"text"`
}

type noticeEvent struct {
	textEvent
	Level ports.Level `json:"level"`
}

type toolCall struct {
	head
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments any    `json:"arguments"`
}

type toolResult struct {
	head
	ID      string               `json:"id"`
	Name    string               `json:"name"`
	Outcome conversation.Outcome `json:"outcome"`
	Output  string               `json:"output"`
	Diff    string               `json:"diff,omitempty"`
}

type usageEvent struct {
	head
	spending
}

// stream writes an event as NDJSON. What comes before the workspace is ready waits for that.
func (r *run) stream(event ports.Event) {
	if !r.begun {
		if r.early = append(r.early, event); r.status.Ready {
			r.begin()
		}
		return
	}
	switch event := event.(type) {
	case ports.Delta:
		if event.Reasoning != "" {
			r.encode(textEvent{kind("reasoning_delta"), event.Reasoning})
		}
		if event.Text != "" {
			r.encode(textEvent{kind("text_delta"), event.Text})
		}
	case ports.ReplyDropped:
		r.encode(kind("reply_dropped"))
	case ports.Appended:
		if m := event.Entry.Message; m != nil {
			r.streamMessage(m)
		}
	case ports.Spending:
		r.encode(usageEvent{kind("usage"), spent(event)})
	case ports.Notice:
		r.encode(noticeEvent{textEvent{kind("notice"), event.Text}, cmp.Or(event.Level, "info")})
	}
}

func (r *run) begin() {
	started := sessionStarted{kind("session_started"), nil, r.status.Dir, r.status.Model.API, r.status.Model.ID, string(r.status.Mode)}
	if id := r.status.Conversation; id != "" && !r.launch.NoSession {
		started.Conversation = &id
	}
	r.encode(started)
	r.begun = true
	for _, event := range r.early {
		r.stream(event)
	}
	r.early = nil
}

func (r *run) streamMessage(m *conversation.Message) {
	if m.Result != nil {
		r.encode(toolResult{kind("tool_result"), m.Result.CallID, m.Result.Name, m.Result.Outcome, m.Text, m.Result.Diff})
	} else if m.Role == conversation.Assistant && m.Text != "" {
		r.encode(textEvent{kind("message"), m.Text})
	}
	for _, call := range m.Calls {
		var arguments any = call.Arguments
		if raw := json.RawMessage(call.Arguments); json.Valid(raw) {
			arguments = raw
		}
		r.encode(toolCall{kind("tool_call"), call.ID, call.Name, arguments})
	}
}
