//go:build unix

package terminal

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// onResize calls resized whenever the size may have changed, until ctx ends.
func onResize(ctx context.Context, resized func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGWINCH)
	defer signal.Stop(signals)
	for {
		resized()
		select {
		case <-signals:
		case <-ctx.Done():
			return
		}
	}
}
