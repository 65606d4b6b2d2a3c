package rewind

import (
	"context"

	"mirror/ports"
)

const extensionName = "rewind"

// Extension returns the commands, and the hooks that record each turn.
func (r *Recorder) Extension() ports.Extension {
	command := func(name, usage, summary string, run func(context.Context, ports.Workspace, string) error) ports.Command {
		return ports.Command{CommandInfo: ports.CommandInfo{Name: name, Usage: usage, Summary: summary, Group: "Conversation"}, Run: run}
	}
	return ports.Extension{
		Name:        extensionName,
		Description: "/rewind, checkpoints, and the snapshots that undo changes to files",
		Commands: []ports.Command{
			command("rewind", "[--to N] [--mode M] [--dry-run]", "Go back to an earlier prompt, files too", r.rewind),
			command("changes", "", "List the files that each turn changed", r.showChanges),
			command("checkpoint", "[path...]", "Keep a copy of this folder, or of some paths", r.checkpoint),
			command("checkpoints", "", "List this folder's checkpoints", r.showCheckpoints),
			command("restore", "<id>", "Return to a checkpoint, or undo a restore", r.restore),
		},
		Prompt:        r.beginTurn,
		BeforeRun:     r.beforeRun,
		AfterRun:      r.afterRun,
		BeforeRequest: r.beforeRequest,
		AfterTurn:     r.endTurn,
	}
}
