package headless

import (
	"context"
	"fmt"

	"mirror/domain/plaintext"
	"mirror/ports"
)

// Leftovers prints the errors that an agent reported after its front end had gone.
// Call it once the agent has shut down.
func Leftovers(ctx context.Context, agent ports.Agent, streams Streams) {
	events, _ := agent.Next(ctx) // fails only if there are none
	for _, envelope := range events {
		if notice, ok := envelope.Event.(ports.Notice); ok && notice.Level == ports.Error {
			_, _ = fmt.Fprintln(streams.Err, "mirror:", plaintext.Clean(notice.Text))
		}
	}
}
