package agent

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"sync"

	"mirror/domain/setting"
	"mirror/ports"
)

// Workspace implements ports.Workspace.
//
// One goroutine, the worker, runs its start, its turns and its commands in order,
// and is the only writer of its history. Requests only take mu, which nobody holds
// across I/O, so they never wait on a model, a tool, a store or a person.
type Workspace struct {
	agent *Agent
	Parts
	dir string

	ctx   context.Context
	stop  context.CancelFunc
	tasks sync.WaitGroup

	mu        sync.Mutex
	status    ports.Status
	inbox     inbox
	questions questions
	registry  registry
	open      openConversation

	// configuring orders changes of the settings, and guards overrides.
	configuring sync.Mutex
	overrides   setting.Values
	// client belongs to the worker.
	client client
}

func newWorkspace(a *Agent, dir string) *Workspace {
	w := &Workspace{agent: a, Parts: a.parts, dir: dir, status: ports.Status{Dir: dir}, overrides: maps.Clone(a.parts.Launch.Overrides)}
	w.inbox.wake = make(chan struct{}, 1)
	w.registry.enable(w.Parts.Extensions, nil)
	w.ctx, w.stop = context.WithCancel(context.Background())
	w.spawn(w.work)
	return w
}

// Dir implements ports.Workspace.
func (w *Workspace) Dir() string { return w.dir }

func (w *Workspace) close() {
	w.mu.Lock()
	w.stop() // under mu, so that nothing is spawned after it
	w.mu.Unlock()
	w.tasks.Wait()
	w.open.unclaim()
}

// spawn runs task on a goroutine that close waits for. A panic there ends mirror
// through the front end, which restores the terminal. The caller holds mu.
func (w *Workspace) spawn(task func()) {
	if w.ctx.Err() != nil {
		return
	}
	w.tasks.Go(func() {
		if err := w.guard(func() error { task(); return nil }); err != nil {
			w.Emit(ports.Quit{Error: err.Error()})
		}
	})
}

// guard turns a panic into an error, and logs its stack.
func (w *Workspace) guard(task func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			w.log("panic", "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("internal error: %v. The conversation is stored; details are in ~/.mirror/logs", cause)
		}
	}()
	return task()
}

func (w *Workspace) log(event string, attributes ...any) {
	w.Log.Record(w.Status().Conversation, event, attributes...)
}

// report shows an error, unless it is the user's own doing.
func (w *Workspace) report(err error) {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, ports.ErrDismissed) {
		return
	}
	w.Emit(ports.Notice{Level: ports.Error, Text: err.Error()})
}

// quit ends mirror, with err as the reason unless it is the user's own doing.
func (w *Workspace) quit(err error) {
	if errors.Is(err, context.Canceled) || errors.Is(err, ports.ErrDismissed) {
		w.Emit(ports.Quit{})
		return
	}
	_, usage := errors.AsType[*ports.UsageError](err)
	w.Emit(ports.Quit{Error: err.Error(), Usage: usage})
}
