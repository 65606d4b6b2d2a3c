package sqlite

import (
	"context"
	"time"

	"github.com/gofrs/flock"
)

// queueTimeout is how long a call waits behind other mirrors, of which one may be suspended.
const queueTimeout = 30 * time.Second

// queue waits until no other mirror is writing. SQLite's own waiting is polling, in which
// one of a hundred processes can miss every turn, and it cannot tell them from a program
// that never lets go. The queue only orders writers: without it SQLite still keeps them apart.
func (d *database) queue(ctx context.Context) (leave func()) {
	if d.path == "" {
		return func() {}
	}
	lock := flock.New(d.path + "-queue")
	leave = func() { _ = lock.Unlock() }
	if first, err := lock.TryLock(); first || err != nil {
		return leave
	}
	ctx, cancel := context.WithTimeout(ctx, queueTimeout)
	defer cancel()
	turn := make(chan struct{})
	go func() {
		_ = lock.Lock()
		select {
		case turn <- struct{}{}:
		case <-ctx.Done():
			_ = lock.Unlock()
		}
	}()
	select {
	case <-turn:
		return leave
	case <-ctx.Done():
		return func() {}
	}
}
