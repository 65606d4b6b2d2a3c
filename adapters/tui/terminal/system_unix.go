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

// waiting reads what has been typed so far, and never blocks.
func (t *Terminal) waiting() []byte {
	fd := int(t.in.Fd())
	if syscall.SetNonblock(fd, true) != nil {
		return nil
	}
	defer func() { _ = syscall.SetNonblock(fd, false) }()
	buffer := make([]byte, 4096) // all that a terminal holds outside raw mode
	n, _ := syscall.Read(fd, buffer)
	return buffer[:max(n, 0)]
}
