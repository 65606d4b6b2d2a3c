package fake

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"
)

// Clock is a ports.Clock that moves only when it is slept on or advanced.
type Clock struct{ elapsed atomic.Int64 }

// Now implements ports.Clock. It starts at noon UTC on 1 January 2027.
func (c *Clock) Now() time.Time {
	return time.Date(2027, time.January, 1, 12, 0, 0, 0, time.UTC).Add(time.Duration(c.elapsed.Load()))
}

// Advance moves the clock on.
func (c *Clock) Advance(d time.Duration) { c.elapsed.Add(int64(d)) }

// Sleep implements ports.Clock, and returns at once.
func (c *Clock) Sleep(ctx context.Context, d time.Duration) error {
	c.Advance(d)
	runtime.Gosched()
	return ctx.Err()
}
