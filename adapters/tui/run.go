// Package tui is the interactive front end. It draws inline, with the terminal's
// own scrollback, and holds no rules: it only drives a ports.Agent.
package tui

import (
	"context"
	"errors"
	"fmt"
	"os"

	"mirror/adapters/tui/terminal"
	"mirror/domain/plaintext"
	"mirror/ports"
)

// Options is how the front end starts.
type Options struct {
	Launch ports.Launch
	// Prompt, if set, is sent as if the user had typed it.
	Prompt string
	Env    ports.Env
}

// Run shows the agent on the process's terminal until the user quits, ctx ends or
// the terminal closes. However it ends, the terminal is restored and an unsent
// draft goes to the agent, which must still take requests.
func Run(ctx context.Context, agent ports.Agent, options Options) error {
	screen, err := terminal.Open(os.Stdin, os.Stdout, isPlain(options.Env))
	if errors.Is(err, terminal.ErrNoTerminal) {
		return &ports.UsageError{Err: fmt.Errorf("%w; in a script or a pipe, use: mirror run PROMPT", err)}
	} else if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m := newModel(ctx, agent, options, screen.Size(), screen.Exec)
	defer m.keepDrafts()
	if err := screen.Run(ctx, m); err != nil {
		return err
	}
	for _, w := range m.workspaces {
		if w.farewell != "" {
			_, _ = fmt.Fprintln(os.Stdout, plaintext.Clean(w.farewell))
		}
	}
	return m.failure
}

func isPlain(env ports.Env) bool { return env.Get("TERM") == "dumb" }
