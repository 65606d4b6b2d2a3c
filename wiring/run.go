package wiring

import (
	"context"
	"os"

	"mirror/adapters/cli"
	"mirror/adapters/headless"
	"mirror/adapters/release"
	"mirror/adapters/shell/sandbox"
	"mirror/ports"
)

// Run runs one command line on the real adapters, and returns its exit status.
func Run(ctx context.Context, version string, args []string) (int, error) {
	if sandbox.Serve(args) {
		return 0, nil
	}
	streams := headless.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
	unattended := func(ctx context.Context, launch ports.Launch, request ports.Request) error {
		return withAgent(launch, func(agent ports.Agent, stop func()) error {
			return headless.Run(ctx, agent, stop, launch, request, streams)
		})
	}
	command := cli.New(version, os.LookupEnv, cli.FrontEnds{
		Terminal: func(ctx context.Context, launch ports.Launch, prompt string) error {
			return withAgent(launch, func(agent ports.Agent, stop func()) error {
				defer headless.Leftovers(ctx, agent, streams)
				defer stop()
				return runTerminal(ctx, agent, launch, prompt)
			})
		},
		Headless: func(ctx context.Context, launch ports.Launch, prompt string) error {
			return runTask(ctx, launch, prompt, streams)
		},
		Refuse:   func(task ports.Task, err error) error { return headless.Refuse(task, err, streams) },
		Replay:   replay,
		Editor:   serveEditor,
		Errand:   unattended,
		SelfTest: selfTest,
		Update:   release.Updater(version, releaseURL),
	})
	return cli.Execute(ctx, command, args)
}
