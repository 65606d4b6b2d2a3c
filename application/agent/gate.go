package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"mirror/application/toolbox"
	"mirror/domain/approval"
	"mirror/domain/conversation"
	"mirror/ports"
)

const notRunText = "Not run: the user interrupted the turn."

// gate validates, previews and approves a call. One that may not run gets its result here.
func (t *turn) gate(ctx context.Context, j *job, stop conversation.Stop, last bool) {
	tool := t.tools.Tool(j.Name)
	switch {
	case ctx.Err() != nil:
		j.settle(conversation.NotRun, notRunText)
	case stop == conversation.StopRefusal:
		j.settle(conversation.NotRun, "Not run: the provider stopped the reply.")
	case stop == conversation.StopLength && last:
		j.settle(conversation.NotRun, "Not run: the call was cut off at the output limit. Do it in smaller pieces.")
	case tool.Prepare == nil:
		j.settle(conversation.Failed, toolbox.Missing(t.w.History().Setup(), j.Name))
	default:
		err := t.w.guard(func() (err error) {
			j.plan, err = tool.Prepare(ctx, t.w, j.Arguments)
			return err
		})
		if err != nil {
			j.settle(conversation.Failed, err.Error())
		} else if decision := t.w.Policy().Decide(j.plan.Action); decision.Ask {
			t.approve(ctx, j, decision)
		}
	}
}

func (t *turn) approve(ctx context.Context, j *job, decision approval.Decision) {
	w := t.w
	if !w.Interactive() {
		t.refused = append(t.refused, fmt.Sprintf("%s %.200q", j.Name, j.plan.Preview.Subject))
		j.settle(conversation.Rejected, "Refused: this call needs approval, and nobody is here to give it. Go on without it, and say what is left to do.")
		return
	}
	question := ports.Question{Kind: ports.Approval, Title: j.Name, Detail: j.plan.Action.Warning, Preview: j.plan.Preview, Call: j.Call}
	if len(decision.Outside) > 0 {
		question.Detail = "Outside the workspace: " + strings.Join(decision.Outside, ", ")
	}
	w.SetActivity(ports.Activity{Text: "Waiting for approval"})
	answer, err := w.Ask(ctx, question)
	if errors.Is(err, ports.ErrDismissed) {
		w.Send(ports.Interrupt{})
	}
	switch reason := strings.TrimSpace(answer.Text); {
	case err != nil:
		j.settle(conversation.NotRun, notRunText)
	case answer.Value == ports.Yes:
	case reason != "":
		j.settle(conversation.Rejected, "The user rejected this call, saying: "+reason)
	default:
		j.settle(conversation.Rejected, "The user rejected this call. Do not reach the same effect another way; ask what they want.")
	}
}
