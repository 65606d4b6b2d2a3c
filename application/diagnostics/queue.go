package diagnostics

import (
	"context"
	"slices"
	"sync"

	"mirror/domain/approval"
)

// maxChecks bounds the edits that wait for a server, and the reports that wait for a model.
const maxChecks = 64

// check is one file's change on its way to a server and back.
type check struct {
	conversation  string
	server        definition
	path          string
	before, after string
	// done is closed when the server has finished; report is set by then.
	done    chan struct{}
	report  string
	started bool
}

// speed is what a call can expect of a server.
type speed int

const (
	slow speed = iota
	quick
	absent
)

// queue stands between a workspace's calls and its servers.
type queue struct {
	wake chan struct{}

	mu sync.Mutex
	// begun are the checks whose calls are running, by path.
	begun  map[string]*check
	checks []*check
	speeds map[string]speed
	mode   approval.Mode
	// revoke ends the servers that were started under this mode.
	revoke context.CancelFunc
}

func newQueue() *queue {
	return &queue{wake: make(chan struct{}, 1), begun: map[string]*check{}, speeds: map[string]speed{}, revoke: func() {}}
}

func (q *queue) begin(c *check) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.begun[c.path] = c
}

func (q *queue) resume(path string) *check {
	q.mu.Lock()
	defer q.mu.Unlock()
	defer delete(q.begun, path)
	return q.begun[path]
}

// add queues a check. It takes the place of one on the same file that the model has not heard of.
func (q *queue) add(c *check) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if at := slices.IndexFunc(q.checks, func(o *check) bool { return o.path == c.path && o.conversation == c.conversation }); at >= 0 {
		if q.checks[at].after == c.before {
			c.before = q.checks[at].before
		}
		q.checks = slices.Delete(q.checks, at, at+1)
	}
	q.checks = append(q.checks[max(len(q.checks)+1-maxChecks, 0):], c)
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

// next returns the oldest check that has not started, if there is one.
func (q *queue) next() *check {
	q.mu.Lock()
	defer q.mu.Unlock()
	at := slices.IndexFunc(q.checks, func(c *check) bool { return !c.started })
	if at < 0 {
		return nil
	}
	q.checks[at].started = true
	return q.checks[at]
}

// finish notes a check's report and its server's speed, and tells whether the report still counts.
func (q *queue) finish(c *check, report string, speed speed) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	c.report, q.speeds[c.server.name] = report, speed
	close(c.done)
	q.checks = slices.DeleteFunc(q.checks, func(o *check) bool { return o == c && report == "" })
	return slices.Contains(q.checks, c)
}

// take removes the wanted checks that have a report.
func (q *queue) take(wanted func(*check) bool) (taken []*check) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.checks = slices.DeleteFunc(q.checks, func(c *check) bool {
		ready := c.report != "" && wanted(c)
		if ready {
			taken = append(taken, c)
		}
		return ready
	})
	return taken
}

func (q *queue) speed(server string) speed {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.speeds[server]
}

// setMode ends the servers at once if the mode calls for other bounds than theirs.
func (q *queue) setMode(mode approval.Mode) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if mode != q.mode && (mode.Sandboxed() || q.mode.Sandboxed()) {
		q.revoke()
		clear(q.speeds)
	}
	q.mode = mode
}

// lease returns a context for servers, which ends when the mode rules them out.
func (q *queue) lease(ctx context.Context) context.Context {
	q.mu.Lock()
	defer q.mu.Unlock()
	ctx, q.revoke = context.WithCancel(ctx)
	return ctx
}
