// Package repeats stops a model that keeps making the same failing call.
package repeats

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"mirror/domain/conversation"
	"mirror/ports"
)

const (
	// The model is told at the first count, and the turn pauses at the second.
	warnAt, pauseAt = 3, 5
	// window is how many messages back it looks, so that no step costs more as the history grows.
	window = 60
)

// Extension checks before each request.
func Extension() ports.Extension {
	return ports.Extension{Name: "repeats", Description: "Pause a turn that repeats one failing call", BeforeRequest: check}
}

func check(ctx context.Context, w ports.Workspace) error {
	messages := w.History().Messages()
	switch name, count := repeated(messages[max(len(messages)-window, 0):]); {
	case count >= pauseAt:
		return fmt.Errorf("paused: the same %s call failed in the same way %d times, with no progress between. Send a message to say how to go on", name, count)
	case count >= warnAt:
		return w.Append(ctx, conversation.Entry{Message: conversation.Note(fmt.Sprintf(
			"This %s call has now failed in the same way %d times. Repeating it will not help: change your approach, or stop and say what blocks you.", name, count))})
	}
	return nil
}

// attempt is a call and what it came to.
type attempt struct{ name, arguments, result string }

// repeated returns the failing call of the last step that the most steps have made since
// the last prompt or success, and how many those are.
func repeated(messages []*conversation.Message) (name string, count int) {
	if len(messages) == 0 || messages[len(messages)-1].Result == nil {
		return "", 0
	}
	var steps [][]attempt
	var results []*conversation.Message
	for _, m := range slices.Backward(messages) {
		if m.IsPrompt() || m.Result != nil && m.Result.Outcome == conversation.Succeeded {
			break
		}
		if m.Result != nil {
			results = append(results, m)
		} else if len(m.Calls) > 0 {
			steps, results = append(steps, attempts(m.Calls, results)), nil
		}
	}
	for _, last := range slices.Concat(steps[:min(len(steps), 1)]...) {
		same := 0
		for _, step := range steps {
			if slices.Contains(step, last) {
				same++
			}
		}
		if same > count {
			name, count = last.name, same
		}
	}
	return name, count
}

func attempts(calls []conversation.Call, results []*conversation.Message) (made []attempt) {
	for _, call := range calls {
		if at := slices.IndexFunc(results, func(m *conversation.Message) bool { return m.Result.CallID == call.ID }); at >= 0 {
			result, _, _ := strings.Cut(results[at].Text, "[Completed in ") // the time differs by chance
			made = append(made, attempt{call.Name, call.Arguments, result})
		}
	}
	return made
}
