package python

import (
	"bytes"
	"io"
	"sync"
)

// queue is a host's input. Adding to it never waits, however slowly the host reads.
type queue struct {
	mu     sync.Mutex
	ready  sync.Cond
	data   bytes.Buffer
	closed bool
}

func newQueue() *queue {
	q := &queue{}
	q.ready.L = &q.mu
	return q
}

func (q *queue) add(line []byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.closed {
		q.data.Write(line)
		q.ready.Signal()
	}
}

func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.ready.Signal()
}

func (q *queue) Read(p []byte) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.data.Len() == 0 {
		if q.closed {
			return 0, io.EOF
		}
		q.ready.Wait()
	}
	return q.data.Read(p)
}

// lines is a host's output. It passes on whole lines, and any that outgrows the limit as it is.
type lines struct {
	limit int
	take  func(text []byte)
	held  []byte
}

func (l *lines) Write(p []byte) (int, error) {
	end := bytes.LastIndexByte(p, '\n') + 1
	if l.held = append(l.held, p[:end]...); end > 0 || len(l.held) > l.limit {
		l.flush()
	}
	l.held = append(l.held, p[end:]...)
	return len(p), nil
}

func (l *lines) flush() {
	if len(l.held) > 0 {
		l.take(l.held)
		l.held = nil
	}
}
