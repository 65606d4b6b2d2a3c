package agent

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"mirror/domain/approval"
	"mirror/domain/setting"
	"mirror/ports"
)

// start makes the workspace ready. Meanwhile the user types, and input queues.
func (w *Workspace) start(ctx context.Context) error {
	if err := w.reload(ctx); err != nil {
		return err
	}
	selection, err := w.Inference.Select(ctx, w)
	if err != nil {
		return err
	}
	w.SetModel(selection)
	if !w.Launch.Errand {
		for _, step := range []func(context.Context) error{w.startMode, w.askTrust, w.startConversation} {
			if err := step(ctx); err != nil {
				return err
			}
		}
	}
	w.change(func() {
		w.status.Ready = true
		w.syncExtensions()
	})
	return nil
}

func (w *Workspace) startMode(ctx context.Context) error {
	mode, err := approval.ParseMode(setting.Get[string](w.Settings(), modeField))
	if err != nil {
		return &ports.UsageError{Err: err}
	}
	if w.Launch.ApprovalMode == "" {
		if !w.Interactive() && !w.Trusted() {
			mode = approval.Manual // a remembered auto was not chosen for this folder
		}
		w.SetMode(mode)
		return nil
	}
	asked, err := approval.ParseMode(w.Launch.ApprovalMode)
	if err != nil {
		return &ports.UsageError{Err: fmt.Errorf("--approval-mode: %w", err)}
	}
	w.SetMode(asked)
	if w.Interactive() && asked != mode {
		w.report(rememberMode(ctx, w))
	}
	return nil
}

func (w *Workspace) askTrust(ctx context.Context) error {
	if w.Trusted() || !w.Interactive() {
		return nil
	}
	answer, err := w.Ask(ctx, ports.Question{
		Kind:   ports.Confirm,
		Title:  "Continue and trust this folder?",
		Detail: w.dir + "\nIts files will instruct the model, and its settings will apply.",
	})
	if err != nil {
		return err
	}
	if answer.Value != ports.Yes {
		return ports.ErrDismissed
	}
	w.change(func() { w.registry.trusted = true })
	err = w.Config.Update(ctx, setting.User, w.dir, func(values setting.Values) {
		if trusted := setting.Get[[]string](values, trustField); !listsDirectory(trusted, w.dir) {
			values[trustField.Key] = append(trusted, w.dir)
		}
	})
	if err != nil {
		w.Emit(ports.Notice{Level: ports.Warning, Text: "This folder is trusted until you quit: " + err.Error()})
	}
	return w.reload(ctx)
}

func listsDirectory(dirs []string, dir string) bool {
	return slices.ContainsFunc(dirs, func(listed string) bool {
		return filepath.Clean(listed) == dir || filepath.Clean(strings.TrimSpace(listed)) == dir
	})
}
