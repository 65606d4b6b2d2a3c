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
		agent, stop := newAgent(launch)
		defer stop()
		return headless.Run(ctx, agent, request, streams)
	}
	command := cli.New(version, os.LookupEnv, cli.FrontEnds{
		Terminal: func(ctx context.Context, launch ports.Launch, prompt string) error {
			agent, stop := newAgent(launch)
			defer stop()
			return runTerminal(ctx, agent, launch, prompt)
		},
		Headless: func(ctx context.Context, launch ports.Launch, prompt string) error {
			submit, err := headless.ReadPrompt(ctx, prompt, streams)
			if err != nil {
				return err
			}
			return unattended(ctx, launch, submit)
		},
		Errand:   unattended,
		SelfTest: selfTest,
		Update:   release.Updater(version, releaseURL),
	})
	return cli.Execute(ctx, command, args)
}
