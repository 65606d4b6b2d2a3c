package agent

import (
	"context"
	"fmt"

	"mirror/domain/approval"
	"mirror/domain/setting"
	"mirror/ports"
)

// coreExtension holds what no workspace can do without.
func (a *Agent) coreExtension() ports.Extension {
	return ports.Extension{
		Name:       "core",
		Required:   true,
		Settings:   []setting.Field{modeField, trustField, extensionsField, disabledToolsField},
		Completers: []ports.Completer{{Name: "history", Suggest: a.prompts.search}},
		Commands: []ports.Command{
			{
				CommandInfo: ports.CommandInfo{Name: "new", Group: "Conversation", Summary: "Start a new conversation"},
				Run:         func(ctx context.Context, w ports.Workspace, _ string) error { return w.Open(ctx, "") },
			},
			{
				CommandInfo: ports.CommandInfo{Name: "status", Group: "Conversation", Summary: "Show the model, conversation and folder"},
				WhileBusy:   true,
				Run:         showStatus,
			},
			{
				CommandInfo: ports.CommandInfo{Name: "quit", Aliases: []string{"exit", "q"}, Group: "Conversation", Summary: "Exit mirror"},
				WhileBusy:   true,
				Early:       true,
				Run:         func(_ context.Context, w ports.Workspace, _ string) error { w.Emit(ports.Quit{}); return nil },
			},
			{
				CommandInfo: ports.CommandInfo{Name: "permissions", Usage: "[manual|auto|toggle]", Group: "Settings", Summary: "Choose whether tool calls need approval"},
				WhileBusy:   true,
				Run:         chooseMode,
			},
		},
	}
}

func showStatus(_ context.Context, w ports.Workspace, _ string) error {
	status := w.Status()
	effort, turn := string(status.Model.Effort), "idle"
	if effort == "" {
		effort = "provider default"
	}
	if status.Activity.Text != "" {
		turn = status.Activity.Text
	}
	provider := status.Model.API
	if status.Model.BaseURL != "" {
		provider += " at " + status.Model.BaseURL
	}
	w.Emit(ports.Notice{Text: fmt.Sprintf(
		"Model         %s\nProvider      %s\nEffort        %s\nApprovals     %s\nConversation  %s\nDirectory     %s\nTurn          %s",
		status.Model.ID, provider, effort, status.Mode.Label(), status.Conversation, status.Dir, turn)})
	return nil
}

func chooseMode(ctx context.Context, w ports.Workspace, name string) error {
	current := w.Status().Mode
	switch {
	case name == "toggle" && current == approval.Auto:
		name = string(approval.Manual)
	case name == "toggle":
		name = string(approval.Auto)
	case name == "":
		choice := func(mode approval.Mode, detail string) ports.Choice {
			return ports.Choice{Value: string(mode), Label: mode.Label(), Detail: detail, Checked: mode == current}
		}
		answer, err := w.Ask(ctx, ports.Question{
			Kind: ports.Select, Title: "Tool approvals", Value: string(current), Hint: "Pass --approval-mode.",
			Choices: []ports.Choice{
				choice(approval.Manual, "Ask before commands, edits and anything outside this folder"),
				choice(approval.Auto, "Run everything without asking"),
			},
		})
		if err != nil {
			return err
		}
		name = answer.Value
	}
	mode, err := approval.ParseMode(name)
	if err != nil {
		return &ports.UsageError{Err: err}
	}
	w.SetMode(mode)
	if !w.Interactive() {
		return nil
	}
	return w.SaveMode(ctx)
}
