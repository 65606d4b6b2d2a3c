package link

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tmaxmax/go-sse"
)

const (
	largestEvent = 8 << 20
	largestReply = 16 << 20
	// largestStream allows for the longest reply at a few hundred bytes an event.
	largestStream = 256 << 20
	// drainTimeout is how long a connection is worth waiting for, to use it again.
	drainTimeout = 50 * time.Millisecond
)

// Follow posts body as JSON, and hands each event of the answer to read until
// that reports the last. Pass the error to Explain.
func (c *Conn) Follow(ctx context.Context, path string, body any, read func(data []byte) (last bool, err error)) error {
	request, err := newCall(path, body)
	if err != nil {
		return err
	}
	watch := newWatchdog(ctx, c.transport.limits.Slow, c.transport.limits.Slow)
	defer watch.stop()
	return c.stream(watch, request, func(data []byte) (bool, error) {
		watch.feed()
		return read(data)
	})
}

// stream returns nil once read reports the last event, and errCut if none came.
func (c *Conn) stream(watch *watchdog, request call, read func([]byte) (bool, error)) error {
	// A compressing proxy would hold the deltas back. The empty key is not sent; it
	// lets net/http redial when a kept connection turns out to be closed.
	header := http.Header{"Accept-Encoding": {"identity"}, "Idempotency-Key": nil}
	maps.Copy(header, request.header)
	request.header = header
	response, err := c.do(watch.ctx, request)
	if err != nil {
		return cmp.Or(context.Cause(watch.ctx), err)
	}
	defer func() { _ = response.Body.Close() }()
	source := &meter{Reader: response.Body}
	var last bool
	var fault error
	err = events(bufio.NewReader(source), func(data []byte) bool {
		source.event = 0
		last, fault = read(data)
		return !last && fault == nil
	})
	_, complained := errors.AsType[*Complaint](err)
	switch {
	case fault != nil:
		return fault
	case last:
		watch.arm(drainTimeout)
		_, _ = io.Copy(io.Discard, source)
		return nil
	case complained || errors.Is(err, errNotAnAPI):
		return err
	}
	return cmp.Or[error](context.Cause(watch.ctx), source.err, errCut)
}

// events yields server-sent events or, from a body that starts as JSON, its
// values. That is how Ollama streams, and how others send a whole reply or an
// error in place of a stream.
func events(body *bufio.Reader, yield func(data []byte) bool) error {
	first, err := body.ReadByte()
	for err == nil && first <= ' ' {
		first, err = body.ReadByte()
	}
	if err != nil {
		return err
	}
	_ = body.UnreadByte() // cannot fail after a read
	switch first {
	case '<':
		return errNotAnAPI
	case '{', '[':
		values := jsontext.NewDecoder(body, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		for {
			if value, err := values.ReadValue(); err != nil || !yield(value) {
				return err
			}
		}
	}
	for event, err := range sse.Read(body, &sse.ReadConfig{MaxEventSize: 2 * largestEvent}) {
		data := strings.TrimSpace(event.Data)
		switch {
		case err != nil:
			return err
		case event.Type == "error":
			return Complain([]byte(data))
		case data == "" || event.Type != "" && event.Type != "message" && data[0] != '{' && data != "[DONE]":
			// A keep-alive, or an event that no protocol knows.
		case !yield([]byte(data)):
			return nil
		}
	}
	return nil
}

// meter enforces the limits on size.
type meter struct {
	io.Reader
	event, total int
	err          error
}

func (m *meter) Read(p []byte) (int, error) {
	if m.event > largestEvent || m.total > largestStream {
		m.err = errTooLarge
		return 0, m.err
	}
	n, err := m.Reader.Read(p[:min(len(p), largestEvent+1-m.event)]) // one large read must not pass the limit
	m.event, m.total = m.event+n, m.total+n
	return n, err
}
