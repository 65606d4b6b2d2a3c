package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/google/uuid"

	"mirror/domain/plaintext"
	"mirror/ports"
)

const (
	// maxOptions bounds a list that is shown as buttons.
	maxOptions = 12
	// dismiss is the option that closes a list. No choice has it as its value.
	dismiss = "mirror:dismiss"
)

type questionKey struct {
	workspace string
	id        int
}

// question puts a question as a request for permission, which is the one dialog that
// every editor has. One that does not fit that form is dismissed, and the user is told.
func (s *session) question(envelope ports.Envelope, question ports.Question) {
	if !s.attended {
		s.held = append(s.held, envelope)
		return
	}
	dismissed := ports.Answer{Question: question.ID, Key: ports.KeyEscape}
	options := options(question)
	if len(options) == 0 {
		s.say(strings.TrimSpace(`"` + question.Title + `" cannot be answered in an editor. ` + cmp.Or(question.Hint, "Run mirror in a terminal for that.")))
		s.agent.Send(envelope.Workspace, dismissed)
		return
	}
	call, own := s.subject(question)
	s.flush() // the editor must know the call before it is asked about it
	request := sdk.RequestPermissionRequest{SessionId: s.id, Options: options}
	encoded, _ := json.Marshal(call)
	_ = json.Unmarshal(encoded, &request.ToolCall)

	key := questionKey{envelope.Workspace, question.ID}
	s.settle(key)
	ctx, cancel := context.WithCancel(context.Background())
	s.asking[key] = cancel
	go func() {
		answer, status := dismissed, "failed"
		response, err := s.server.conn.RequestPermission(ctx, request)
		if chosen := response.Outcome.Selected; err == nil && chosen != nil && chosen.OptionId != dismiss {
			if at := slices.IndexFunc(options, func(o sdk.PermissionOption) bool { return o.OptionId == chosen.OptionId }); at >= 0 {
				if answer = (ports.Answer{Question: question.ID, Value: string(chosen.OptionId)}); options[at].Kind != sdk.PermissionOptionKindRejectOnce {
					status = "completed"
				}
			}
		}
		if own {
			s.update(func() { s.notify(update{Kind: "tool_call_update", CallID: call.CallID, Status: status}) })
		}
		if ctx.Err() == nil {
			s.agent.Send(envelope.Workspace, answer)
		}
	}()
}

func (s *session) settle(key questionKey) {
	if cancel := s.asking[key]; cancel != nil {
		cancel()
		delete(s.asking, key)
	}
}

// subject returns the call that a question is about. If the editor knows of none,
// as for a subagent's, the question gets one of its own.
func (s *session) subject(question ports.Question) (call update, own bool) {
	call = update{CallID: question.Call.ID, Title: title(question.Title, question.Preview.Subject)}
	content := s.diffs(question.Preview.Diff)
	if subject := question.Preview.Subject; len(content) == 0 && subject != "" {
		content = append(content, textContent(plaintext.Fenced("", plaintext.Reveal(subject))))
	}
	if question.Detail != "" {
		content = append(content, textContent(verbatim(plaintext.Reveal(question.Detail))))
	}
	if len(content) > 0 {
		call.Content = content
	}
	if known, found := s.calls[call.CallID]; found && known.Name == question.Title {
		return call, false
	}
	call.CallID, call.ToolKind = uuid.NewString(), toolKind(question.Call.Name)
	announced := call
	announced.Kind, announced.Status = "tool_call", "pending"
	s.notify(announced)
	return call, true
}

func options(question ports.Question) (options []sdk.PermissionOption) {
	choices := question.Choices
	switch {
	case question.Kind == ports.Confirm:
		choices = []ports.Choice{{Value: ports.Yes, Label: "Yes"}, {Value: ports.No, Label: "No"}}
	case question.Kind == ports.Select && !question.Live && len(choices) > 0 && len(choices) <= maxOptions:
		choices = append(slices.Clip(choices), ports.Choice{Value: dismiss, Label: "Cancel"})
	case question.Kind != ports.Approval:
		return nil
	}
	for _, choice := range choices {
		option := sdk.PermissionOption{OptionId: sdk.PermissionOptionId(choice.Value), Name: cmp.Or(choice.Label, choice.Value), Kind: sdk.PermissionOptionKindAllowOnce}
		if choice.Value == ports.No || choice.Value == dismiss {
			option.Kind = sdk.PermissionOptionKindRejectOnce
		} else if question.Kind == ports.Approval && choice.Value != ports.Yes {
			option.Kind = sdk.PermissionOptionKindAllowAlways
		}
		if choice.Detail != "" {
			option.Name += ": " + choice.Detail
		}
		option.Name = plaintext.Line(option.Name)
		options = append(options, option)
	}
	return options
}
