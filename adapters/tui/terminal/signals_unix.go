//go:build unix

package terminal

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// watchSignals reports each change of size until ctx ends. It also restores the
// terminal before SIGQUIT has the runtime print its stacks and exit.
func (t *Terminal) watchSignals(ctx context.Context) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGWINCH, syscall.SIGQUIT)
	defer signal.Stop(signals)
	for {
		t.program.Send(t.Size())
		select {
		case received := <-signals:
			if received == syscall.SIGQUIT {
				t.leave()
				signal.Reset(syscall.SIGQUIT)
				_ = syscall.Kill(os.Getpid(), syscall.SIGQUIT)
			}
		case <-ctx.Done():
			return
		}
	}
}
