package link

import (
	"context"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"mirror/domain/model"
)

// Limits are how long a server may go without sending any of the reply.
type Limits struct {
	// First runs until the reply begins. Between its pieces, Idle runs for a Steady
	// reply and Pause for a Pausing one.
	First, Idle, Pause time.Duration
	// Slow replaces First for a server on this machine or network, which may have
	// to load the model, and for a reply that is not streamed.
	Slow time.Duration
}

// DefaultLimits leave room for reasoning and calls that a service does not stream.
func DefaultLimits() Limits {
	return Limits{First: 5 * time.Minute, Idle: 2 * time.Minute, Pause: 5 * time.Minute, Slow: 20 * time.Minute}
}

func (l Limits) of(endpoint model.Endpoint, pace Pace) (first, idle time.Duration) {
	first, idle = l.First, l.Idle
	if pace == AtOnce || isNearby(endpoint) {
		first = l.Slow
	}
	if pace == Pausing {
		idle = l.Pause
	}
	return first, idle
}

func isNearby(endpoint model.Endpoint) bool {
	base, err := url.Parse(endpoint.BaseURL)
	if err != nil || endpoint.Service.Local {
		return endpoint.Service.Local
	}
	if ip, err := netip.ParseAddr(base.Hostname()); err == nil {
		return ip.IsLoopback() || ip.IsPrivate() || ip.IsUnspecified()
	}
	return !strings.Contains(base.Hostname(), ".") || strings.HasSuffix(base.Hostname(), ".local")
}

// stall is the silence that ended a request.
type stall struct{ silence time.Duration }

func (s stall) Error() string { return "nothing came for " + s.silence.String() }

// watchdog cancels its context, with a stall as the cause, unless it is fed.
type watchdog struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	timer  *time.Timer
	idle   time.Duration
	fed    bool
}

func newWatchdog(ctx context.Context, first, idle time.Duration) *watchdog {
	w := &watchdog{idle: idle}
	w.ctx, w.cancel = context.WithCancelCause(ctx)
	w.arm(first)
	return w
}

func (w *watchdog) arm(limit time.Duration) {
	if w.timer != nil {
		w.timer.Stop()
	}
	w.timer = time.AfterFunc(limit, func() { w.cancel(stall{limit}) })
}

func (w *watchdog) feed() {
	if w.fed {
		w.timer.Reset(w.idle)
		return
	}
	w.fed = true
	w.arm(w.idle)
}

func (w *watchdog) stop() {
	w.timer.Stop()
	w.cancel(nil)
}
