package wiring

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"

	"github.com/google/wire"

	"mirror/adapters/acp"
	"mirror/adapters/headless"
	"mirror/adapters/recording"
	"mirror/adapters/tui"
	"mirror/application/accounting"
	"mirror/application/agent"
	"mirror/application/conversations"
	"mirror/application/unattended"
	"mirror/domain/mcpserver"
	"mirror/ports"
)

type scriptExtensions []ports.Extension

var scriptSet = wire.NewSet(
	newScriptExtensions, unattended.New, accounting.NewMeter, wire.Bind(new(agent.Meter), new(*accounting.Meter)),
)

func newScriptExtensions(launch ports.Launch, task *unattended.Task) scriptExtensions {
	if len(launch.Servers) > 0 {
		return scriptExtensions{{Name: "editor", Required: true, Servers: func(ports.Workspace) []mcpserver.Definition { return launch.Servers }}}
	}
	return task.Extensions()
}

// recordable is an agent, and what knows its keys.
type recordable struct {
	*agent.Agent
	Library *conversations.Library
}

// withAgent runs a front end on a new agent, which it may stop early, and records that if asked.
func withAgent(launch ports.Launch, front func(agent ports.Agent, stop func()) error) (err error) {
	var file *os.File
	if launch.Record != "" {
		if file, err = recording.Create(launch.Record); err != nil {
			return err
		}
	}
	started, stop := newAgent(launch)
	stop = sync.OnceFunc(stop)
	defer stop()
	if file == nil {
		return front(started, stop)
	}
	recorded := recording.Record(started, file, started.Library.Redactor)
	err = front(recorded, stop)
	stop()
	return errors.Join(err, recorded.Close())
}

// runTask reports in the task's format even if that cannot start.
func runTask(ctx context.Context, launch ports.Launch, prompt string, streams headless.Streams) error {
	submit, err := headless.ReadPrompt(ctx, prompt, streams)
	started := false
	if err == nil {
		err = withAgent(launch, func(agent ports.Agent, stop func()) error {
			started = true
			return headless.Run(ctx, agent, stop, launch, submit, streams)
		})
	}
	if !started {
		return headless.Refuse(launch.Task, err, streams)
	}
	return err
}

func serveEditor(ctx context.Context, launch ports.Launch) error {
	return acp.Serve(ctx, launch, os.Stdin, os.Stdout, func(launch ports.Launch) (ports.Agent, func()) { return newAgent(launch) })
}

// replay shows as much of a recording as can be read.
func replay(ctx context.Context, path string) error {
	events, fault := recording.Read(path)
	return cmp.Or(tui.Replay(ctx, events, os.Stdout), fault)
}
