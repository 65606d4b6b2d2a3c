//go:build unix

package terminal

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// watchSize reports each change of size until ctx ends.
func (t *Terminal) watchSize(ctx context.Context) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGWINCH)
	defer signal.Stop(signals)
	for {
		t.program.Send(t.Size())
		select {
		case <-signals:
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
