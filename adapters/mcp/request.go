package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"mirror/ports"
)

// pulseTimeout is how long a server that missed a timeout gets to show that it lives.
const pulseTimeout = 2 * time.Second

// timeout is a limit, and the error of missing it.
type timeout struct {
	limit time.Duration
	field string
}

func (t timeout) Error() string {
	return fmt.Sprintf("it did not answer within %s. To wait longer, raise %s", t.limit, t.field)
}

func (s *session) startup() timeout { return timeout{s.Server.StartupTimeout, "startupTimeoutSeconds"} }

// userTime keeps the time that a person takes out of a timeout.
type userTime struct {
	mu    sync.Mutex
	open  int
	ended time.Time
}

func (u *userTime) begin() (end func()) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.open++
	return func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		u.open, u.ended = u.open-1, time.Now()
	}
}

// owed is what remains of a limit that starts anew when the person is done.
func (u *userTime) owed(limit time.Duration) time.Duration {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.open > 0 {
		return limit
	}
	return limit - time.Since(u.ended)
}

// request runs an exchange on a goroutine of its own, since the SDK does not heed a
// context while it writes to a program that has stopped reading, and can panic at
// a null where a server owes it an object.
func request[T any](ctx context.Context, s *session, within timeout, exchange func(context.Context) (T, error)) (none T, _ error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if s.signer != nil {
		s.signer.renew()
	}
	var result T
	done := make(chan error, 1)
	go func() {
		err := errors.New("its answer is malformed")
		defer func() { _ = recover(); done <- err }()
		result, err = exchange(ctx)
	}()
	timer := time.NewTimer(within.limit)
	defer timer.Stop()
	for {
		select {
		case err := <-done:
			if err != nil {
				return none, s.explain(ctx, err)
			}
			return result, nil
		case <-ctx.Done():
			return none, ctx.Err()
		case <-s.ctx.Done():
			// A server may answer and then exit.
			select {
			case err := <-done:
				if err == nil {
					return result, nil
				}
				return none, s.explain(ctx, err)
			case <-time.After(farewell):
				return none, context.Cause(s.ctx)
			}
		case <-timer.C:
			owed := s.user.owed(within.limit)
			if owed <= 0 {
				return none, within
			}
			timer.Reset(owed)
		}
	}
}

// explain finds the cause behind the SDK's account of a failure.
func (s *session) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if s.signer != nil && s.signer.failure() != nil {
		return s.signer.failure()
	}
	if errors.Is(err, sdk.ErrSessionMissing) {
		s.end(ports.ErrSessionLost)
		return ports.ErrSessionLost
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err // without the address, which may hold a key
	}
	if refusal(err) {
		answer, _ := errors.AsType[*jsonrpc.Error](err)
		return fmt.Errorf("it answered: %w", answer)
	}
	if s.program != nil {
		s.program.settle(ctx)
	}
	if s.ctx.Err() != nil {
		return context.Cause(s.ctx)
	}
	return err
}

// refusal reports whether a server itself answered with an error. The SDK gives
// its own troubles the same type, with the codes just below -32002.
func refusal(err error) bool {
	answer, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && (answer.Code > -32003 || answer.Code < -32005)
}

// use runs an exchange that yields content. A server that misses the timeout and
// answers nothing else either is ended, so that the next use starts it afresh.
func (s *session) use(ctx context.Context, exchange func(context.Context, *content) error) (ports.MCPResult, error) {
	result, err := request(ctx, s, timeout{s.Server.ToolTimeout, "toolTimeoutSeconds"}, func(ctx context.Context) (ports.MCPResult, error) {
		var c content
		err := exchange(ctx, &c)
		return c.result(), err
	})
	if _, late := errors.AsType[timeout](err); late && s.program != nil {
		_, pulse := request(ctx, s, timeout{limit: min(pulseTimeout, s.Server.ToolTimeout)}, func(ctx context.Context) (any, error) { return nil, s.peer.Ping(ctx, nil) })
		if _, hung := errors.AsType[timeout](pulse); hung {
			s.end(errors.New("it stopped answering"))
		}
	}
	return result, err
}
