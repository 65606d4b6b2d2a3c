package ports

import (
	"context"
	"encoding/json"
)

// Hosts starts the processes that run external extensions, one for each.
// docs/extension-protocol.md has the methods that pass between them and mirror.
type Hosts interface {
	// Start returns a host that has loaded nothing yet. If none can be had, the
	// error says what to install. The host outlives ctx, but not mirror.
	Start(ctx context.Context, client HostClient) (Host, error)
}

// Host is a running host. It gets messages in the order in which they are sent.
type Host interface {
	// Notify sends a message that has no answer. It never waits.
	Notify(method string, params any)
	// Call decodes the answer into result, unless that is nil. It fails with a
	// *HostError, with ctx's error as soon as that ends, or with Wait's.
	Call(ctx context.Context, method string, params, result any) error
	// Wait returns why the host ended, once its client has heard the last of it.
	Wait() error
	// Close gives the host a moment to tidy up, ends it, and waits.
	Close()
}

// HostClient is mirror, as a host reaches it.
type HostClient interface {
	// Progress reports a slow step of Start.
	Progress(text string)
	// Output takes whole lines that the host printed.
	Output(text string)
	// Notified takes each message that has no answer, in order. It must not wait.
	// Its error ends the host.
	Notified(method string, params json.RawMessage) error
	// Called answers a request, on a goroutine of its own.
	Called(ctx context.Context, method string, params json.RawMessage) (any, error)
}

// HostError is a fault in an extension's own code.
type HostError struct {
	Message   string `json:"message"`
	Traceback string `json:"data"`
}

func (e *HostError) Error() string { return e.Message }
