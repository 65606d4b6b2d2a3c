//go:build linux || darwin

package shell

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// watchInterval is how often survivors are looked for. They are not mirror's children, so it cannot wait for them.
const watchInterval = 500 * time.Millisecond

// family implements ports.Processes for one session.
type family struct {
	session int
	// gone is set once it has died out, since its ID may then go to a stranger.
	gone atomic.Bool
}

func (f *family) pids() []int {
	if f.gone.Load() {
		return nil
	}
	return slices.Collect(maps.Keys(members([]int{f.session})))
}

// Remain implements ports.Processes.
func (f *family) Remain() bool { return len(f.pids()) > 0 }

// Await implements ports.Processes.
func (f *family) Await(ctx context.Context) error {
	defer f.gone.Store(true)
	for pids := f.pids(); len(pids) > 0; {
		select {
		case <-ctx.Done():
			terminate(f.session)
			return ctx.Err()
		case <-time.After(watchInterval):
		}
		if session, err := unix.Getsid(pids[0]); err != nil || session != f.session || isZombie(pids[0]) {
			pids = f.pids()
		}
	}
	return nil
}

// Ports implements ports.Processes.
func (f *family) Ports() []int {
	return slices.Compact(slices.Sorted(slices.Values(listening(f.pids()))))
}
