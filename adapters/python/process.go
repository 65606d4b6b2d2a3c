package python

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"syscall"
	"time"

	"mirror/ports"
)

const (
	maxMessage = 16 << 20
	// closeTime is a little more than a host gives its extension to unload.
	closeTime = 1200 * time.Millisecond
)

// message is any message of JSON-RPC 2.0.
type message struct {
	Version string           `json:"jsonrpc"`
	ID      int              `json:"id"`
	Method  string           `json:"method"`
	Params  json.RawMessage  `json:"params"`
	Result  json.RawMessage  `json:"result"`
	Error   *ports.HostError `json:"error"`
}

type object = map[string]any

// process implements ports.Host.
type process struct {
	client ports.HostClient
	grace  time.Duration
	input  *queue

	// ctx ends with the reason that the process ends, and done closes once it has.
	ctx  context.Context
	end  context.CancelCauseFunc
	done chan struct{}

	mu     sync.Mutex
	lastID int
	// calls have had no answer; awaited counts those that someone still waits for.
	calls   map[int]chan message
	awaited int
	// serving cancels each request of the host's own.
	serving map[int]context.CancelFunc
}

func launch(shell ports.Shell, job ports.Job, client ports.HostClient, grace time.Duration) *process {
	p := &process{
		client: client, grace: grace, input: newQueue(), done: make(chan struct{}),
		calls: map[int]chan message{}, serving: map[int]context.CancelFunc{},
	}
	p.ctx, p.end = context.WithCancelCause(context.Background())
	printed := &lines{limit: 64 << 10, take: func(text []byte) { client.Output(string(text)) }}
	job.Stdin, job.Stdout, job.Stderr = p.input, &lines{limit: maxMessage, take: p.receive}, printed
	go func() {
		defer close(p.done)
		exit, err := shell.Run(p.ctx, job)
		printed.flush()
		p.input.close()
		p.end(cmp.Or(err, exitError(exit)))
	}()
	return p
}

func exitError(exit int) error {
	if exit > 128 {
		return fmt.Errorf("its Python process crashed (%v)", syscall.Signal(exit-128))
	}
	return fmt.Errorf("its Python process exited with status %d", exit)
}

func (p *process) send(fields object) {
	fields["jsonrpc"] = "2.0"
	line, err := json.Marshal(fields)
	if err != nil {
		p.end(err)
	}
	p.input.add(append(line, '\n'))
}

// Notify implements ports.Host.
func (p *process) Notify(method string, params any) {
	p.send(object{"method": method, "params": params})
}

// Call implements ports.Host.
func (p *process) Call(ctx context.Context, method string, params, result any) error {
	answered := make(chan message, 1)
	p.mu.Lock()
	p.lastID++
	p.awaited++
	id := p.lastID
	p.calls[id] = answered
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.awaited--
	}()
	p.send(object{"id": id, "method": method, "params": params})
	select {
	case answer := <-answered:
		if answer.Error != nil {
			return answer.Error
		}
		if result == nil {
			return nil
		}
		return json.Unmarshal(answer.Result, result)
	case <-p.done:
		return p.Wait()
	case <-ctx.Done():
		p.Notify("cancel", object{"id": id})
		p.expect(id)
		return ctx.Err()
	}
}

// expect ends a host that does not answer a cancelled call, unless a call that is
// still wanted may be what holds it up.
func (p *process) expect(id int) {
	time.AfterFunc(p.grace, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		switch {
		case p.calls[id] == nil || p.ctx.Err() != nil:
		case p.awaited > 0:
			p.expect(id)
		default:
			p.end(errors.New("it no longer answers"))
		}
	})
}

// Wait implements ports.Host.
func (p *process) Wait() error {
	<-p.done
	return context.Cause(p.ctx)
}

// Close implements ports.Host.
func (p *process) Close() {
	p.input.close()
	defer time.AfterFunc(closeTime, func() { p.end(nil) }).Stop()
	<-p.done
}

func (p *process) receive(text []byte) {
	for line := range bytes.Lines(text) {
		var m message
		switch {
		case p.ctx.Err() != nil:
		case json.Unmarshal(line, &m) != nil || m.Version == "":
			p.client.Output(string(line)) // printed before the host took over stdout
		case m.Method == "" || m.Method == "cancel":
			p.settle(m)
		case m.ID != 0:
			p.serve(m)
		default:
			if err := p.client.Notified(m.Method, m.Params); err != nil {
				p.end(err)
			}
		}
	}
}

// settle takes an answer, or the cancellation of a request.
func (p *process) settle(m message) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if answered := p.calls[m.ID]; answered != nil {
		delete(p.calls, m.ID)
		answered <- m
	} else if json.Unmarshal(m.Params, &m) == nil && p.serving[m.ID] != nil {
		p.serving[m.ID]()
	}
}

func (p *process) serve(m message) {
	ctx, cancel := context.WithCancel(p.ctx)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.serving[m.ID] = cancel
	go func() {
		defer cancel()
		result, err := p.client.Called(ctx, m.Method, m.Params)
		p.mu.Lock()
		delete(p.serving, m.ID)
		p.mu.Unlock()
		if err != nil {
			p.send(object{"id": m.ID, "error": object{"code": -32000, "message": err.Error()}})
		} else {
			p.send(object{"id": m.ID, "result": result})
		}
	}()
}
