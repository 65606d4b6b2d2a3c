package hook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// blockingExit is the exit code with which a hook objects.
const blockingExit = 2

// Answer is what a hook asks for. A text that is empty asks for nothing.
type Answer struct {
	// Block, Ask and Halt are reasons: to refuse the event, to put a call to the user, to end the turn.
	Block, Ask, Halt string
	// Context is for the model, and Message for the user.
	Context, Message string
	// Input changes fields of a call's input.
	Input map[string]any
}

// Read interprets how a hook ended. Its error means that the hook failed.
func Read(event Event, exit int, stdout, stderr string) (Answer, error) {
	const unexplained = "it gave no reason"
	stdout, stderr = strings.TrimSpace(strings.TrimPrefix(stdout, "\uFEFF")), strings.TrimSpace(stderr)
	var output struct {
		Continue                                    *bool
		StopReason, SystemMessage, Decision, Reason string
		Specific                                    struct {
			PermissionDecision, PermissionDecisionReason, AdditionalContext string
			UpdatedInput                                                    map[string]any
		} `json:"hookSpecificOutput"`
	}
	// A script may print other lines before its JSON, and a verdict must not get lost in them.
	var malformed error
	at := strings.Index("\n"+stdout, "\n{")
	structured := at == 0 || at > 0 && event == PreToolUse
	if structured {
		malformed = json.Unmarshal([]byte(stdout[at:]), &output)
	}
	specific := output.Specific
	reason := cmp.Or(specific.PermissionDecisionReason, output.Reason, output.SystemMessage, unexplained)
	switch {
	case exit == blockingExit:
		return Answer{Block: cmp.Or(stderr, reason)}, nil
	case exit != 0:
		return Answer{}, fmt.Errorf("it exited with code %d%s", exit, strings.TrimSuffix(": "+stderr, ": "))
	case (!structured || malformed != nil) && (event == SessionStart || event == UserPromptSubmit):
		return Answer{Context: stdout}, nil
	case malformed != nil:
		return Answer{}, fmt.Errorf("its output is not the JSON of a hook: %w", malformed)
	}
	answer := Answer{Context: specific.AdditionalContext, Message: output.SystemMessage, Input: specific.UpdatedInput}
	if output.Continue != nil && !*output.Continue {
		answer.Halt = cmp.Or(output.StopReason, unexplained)
	}
	for _, decision := range []string{output.Decision, specific.PermissionDecision} {
		switch strings.ToLower(strings.TrimSpace(decision)) {
		case "block", "deny":
			answer.Block = reason
		case "ask":
			answer.Ask = reason
		case "", "allow", "approve", "continue", "defer":
		default:
			return Answer{}, fmt.Errorf("its decision %.60q is none of allow, ask, deny and block", decision)
		}
	}
	return answer, nil
}
