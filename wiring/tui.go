package wiring

import (
	"context"
	"os"

	"mirror/adapters/tui"
	"mirror/ports"
)

// runTerminal shows the agent on the process's terminal.
func runTerminal(ctx context.Context, agent ports.Agent, launch ports.Launch, prompt string) error {
	return tui.Run(ctx, agent, tui.Options{Launch: launch, Prompt: prompt, Env: os.LookupEnv})
}
