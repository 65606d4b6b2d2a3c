package fake

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"mirror/ports"
)

// HostProgram stands for the code in a host. It gets each message, and its result
// answers a call. Any error but a *ports.HostError or ctx's is a crash.
type HostProgram func(ctx context.Context, client ports.HostClient, method string, params json.RawMessage) (any, error)

// Hosts is ports.Hosts in memory. With no Program it is a machine without Python.
type Hosts struct{ Program HostProgram }

// Start implements ports.Hosts.
func (h *Hosts) Start(_ context.Context, client ports.HostClient) (ports.Host, error) {
	if h.Program == nil {
		return nil, errors.New("there is no Python. Install it")
	}
	started := &host{program: h.Program, client: client, turn: make(chan struct{})}
	started.ctx, started.end = context.WithCancelCause(context.Background())
	close(started.turn)
	return started, nil
}

type host struct {
	program HostProgram
	client  ports.HostClient
	ctx     context.Context
	end     context.CancelCauseFunc

	mu sync.Mutex
	// turn closes once the last notification has been taken.
	turn chan struct{}
}

func (h *host) Notify(method string, params any) {
	h.mu.Lock()
	defer h.mu.Unlock()
	before, taken := h.turn, make(chan struct{})
	h.turn = taken
	go func() {
		defer close(taken)
		<-before
		_ = h.serve(h.ctx, method, params, nil)
	}()
}

func (h *host) Call(ctx context.Context, method string, params, result any) error {
	h.mu.Lock()
	before := h.turn
	h.mu.Unlock()
	<-before
	return h.serve(ctx, method, params, result)
}

func (h *host) serve(ctx context.Context, method string, params, result any) error {
	data, err := json.Marshal(params)
	if err = errors.Join(err, context.Cause(h.ctx)); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(h.ctx, cancel)()
	answer, err := h.program(ctx, h.client, method, data)
	if _, fault := errors.AsType[*ports.HostError](err); err != nil && !fault && ctx.Err() == nil {
		h.end(err)
	}
	if err != nil || result == nil {
		return err
	}
	if data, err = json.Marshal(answer); err != nil {
		return err
	}
	return json.Unmarshal(data, result)
}

func (h *host) Wait() error {
	<-h.ctx.Done()
	return context.Cause(h.ctx)
}

func (h *host) Close() { h.end(nil) }
