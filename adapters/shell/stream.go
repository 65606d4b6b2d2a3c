//go:build linux || darwin

package shell

import (
	"cmp"
	"errors"
	"io"
	"os"
	"syscall"
	"time"
)

// stream carries one output of a job to its writer. mirror keeps the inlet open
// until finish, so the stream cannot end before the shell does.
type stream struct {
	to, later     io.Writer
	inlet, outlet *os.File
	// done tells, after the last write, whether a process still holds the inlet.
	done chan bool
}

func newStream(to, later io.Writer) (*stream, error) {
	outlet, inlet, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	return &stream{to: to, later: cmp.Or(later, io.Discard), inlet: inlet, outlet: outlet, done: make(chan bool, 1)}, nil
}

func (s *stream) close() { _, _ = s.inlet.Close(), s.outlet.Close() }

func (s *stream) carry() {
	defer s.close()
	// Most commands print little, so the buffer grows only for those that fill it.
	const pipeSize = 64 << 10
	buffer := make([]byte, 4<<10)
	for {
		n, err := s.outlet.Read(buffer)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			break
		}
		if err != nil {
			s.done <- false
			return
		}
		_, _ = s.to.Write(buffer[:n])
		if n == len(buffer) && n < pipeSize {
			buffer = make([]byte, 2*n)
		}
	}
	// On a busy machine the deadline can pass with the shell's last words unread.
	_ = s.outlet.SetReadDeadline(time.Time{})
	if raw, err := s.outlet.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			buffer = make([]byte, pipeSize)
			if n, _ := syscall.Read(int(fd), buffer); n > 0 {
				_, _ = s.to.Write(buffer[:n])
			}
		})
	}
	s.done <- true
	// A closed pipe would kill a background server the next time that it logs.
	_, _ = io.Copy(s.later, s.outlet)
}

// finish waits for the end of the streams, or for drainTime, and reports whether
// any is still held open.
func finish(streams ...*stream) (held bool) {
	deadline := time.Now().Add(drainTime)
	for _, s := range streams {
		_ = s.inlet.Close()
		_ = s.outlet.SetReadDeadline(deadline)
	}
	for _, s := range streams {
		held = <-s.done || held
	}
	return held
}
