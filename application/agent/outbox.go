package agent

import (
	"context"
	"sync"

	"mirror/ports"
)

// outbox is an unbounded queue: a slow front end neither stalls a turn nor loses an event.
type outbox struct {
	mu     sync.Mutex
	events []ports.Envelope
	closed bool
	wake   chan struct{}
}

func newOutbox() *outbox { return &outbox{wake: make(chan struct{}, 1)} }

func (o *outbox) push(event ports.Envelope) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.events = append(o.events, event)
	signal(o.wake)
}

func (o *outbox) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	signal(o.wake)
}

func (o *outbox) next(ctx context.Context) ([]ports.Envelope, error) {
	for {
		o.mu.Lock()
		events, closed := o.events, o.closed
		o.events = nil
		o.mu.Unlock()
		if len(events) > 0 {
			return events, nil
		}
		if closed {
			return nil, ports.ErrClosed
		}
		select {
		case <-o.wake:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// signal wakes the reader of a channel with room for one, and never waits.
func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
