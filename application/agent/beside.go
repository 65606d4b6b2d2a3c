package agent

import (
	"context"

	"mirror/domain/conversation"
)

// Call implements ports.Controls.
func (w *Workspace) Call(ctx context.Context, call conversation.Call) *conversation.Message {
	t := &turn{w: w, tools: w.toolbox()}
	j := &job{Call: call, done: make(chan struct{})}
	if t.tools.Tool(call.Name).Prepare == nil {
		return call.Answer(conversation.Failed, "There is no tool "+call.Name+".")
	}
	activity := w.Status().Activity
	if t.gate(ctx, j, "", false); w.Status().Activity != activity {
		w.SetActivity(activity) // it no longer waits for approval
	}
	if j.result == nil {
		t.beforeRun(ctx, j)
	}
	if j.result == nil {
		t.runJob(ctx, j)
	}
	w.log("call by an extension", "tool", j.Name, "outcome", j.result.Result.Outcome)
	return j.result
}
