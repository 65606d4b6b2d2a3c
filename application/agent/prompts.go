package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"mirror/ports"
)

// maxRecalled bounds one search of the prompt history.
const maxRecalled = 200

// promptHistory stores what the user typed, in order and off the path of a key.
type promptHistory struct {
	store ports.Prompts
	clock ports.Clock
	ctx   context.Context
	stop  context.CancelFunc

	mu sync.Mutex
	// written is closed once all that was added so far is dealt with.
	written chan struct{}
	warn    sync.Once
}

func newPromptHistory(store ports.Prompts, clock ports.Clock) *promptHistory {
	h := &promptHistory{store: store, clock: clock, written: make(chan struct{})}
	h.ctx, h.stop = context.WithCancel(context.Background())
	close(h.written)
	return h
}

func (w *Workspace) remember(text string) {
	if !w.Interactive() || w.Launch.NoSession || strings.TrimSpace(text) == "" {
		return
	}
	h, done := w.agent.prompts, make(chan struct{})
	h.mu.Lock()
	earlier := h.written
	h.written = done
	h.mu.Unlock()
	go func() {
		defer close(done)
		<-earlier
		if err := w.guard(func() error { return h.add(w.dir, strings.ReplaceAll(storable(text), "\x00", "")) }); err != nil {
			h.warn.Do(func() { w.report(fmt.Errorf("cannot store the prompt history: %w", err)) })
		}
	}()
}

// add waits out a busy store until mirror exits.
func (h *promptHistory) add(dir, text string) error {
	at := h.clock.Now()
	for {
		err := h.store.Add(context.WithoutCancel(h.ctx), dir, text, at)
		if !errors.Is(err, ports.ErrBusy) || h.clock.Sleep(h.ctx, busyStorePause) != nil {
			return err
		}
	}
}

func (h *promptHistory) flushed() <-chan struct{} {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.written
}

func (h *promptHistory) search(ctx context.Context, w ports.Workspace, query string) ([]ports.Choice, error) {
	select {
	case <-h.flushed():
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	prompts, err := h.store.Search(ctx, w.Dir(), query, maxRecalled)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	choices := make([]ports.Choice, len(prompts))
	for i, prompt := range prompts {
		choices[i].Value = prompt
	}
	return choices, err
}

func (h *promptHistory) close() {
	h.stop()
	<-h.flushed()
}
