package capture

import (
	"bytes"
	"strings"
	"sync"
	"time"
	"unicode/utf8"
)

const (
	liveInterval = 100 * time.Millisecond
	liveSize     = 4 << 10
)

// Live is a writer that passes on the latest of what it gets, a few times a second
// and a few kilobytes at a time. A quick command is over before the first time.
type Live struct {
	report func(string)

	mu      sync.Mutex
	pending []byte
	skipped bool
	timer   *time.Timer
}

// NewLive returns a writer that calls report until Stop.
func NewLive(report func(string)) *Live { return &Live{report: report} }

func (l *Live) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.skipped = l.skipped || len(l.pending)+len(p) > liveSize
	l.pending = append(l.pending, p[max(len(p)-liveSize, 0):]...)
	l.pending = l.pending[max(len(l.pending)-liveSize, 0):]
	if l.timer == nil {
		l.timer = time.AfterFunc(liveInterval, l.flush)
	}
	return len(p), nil
}

func (l *Live) flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	whole := len(l.pending)
	for start := max(whole-utf8.UTFMax+1, 0); start < whole; start++ {
		if !utf8.FullRune(l.pending[start:]) {
			whole = start // the rest of this character is still to come
		}
	}
	text, gap := l.pending[:whole], ""
	if l.skipped {
		text, gap = text[bytes.IndexByte(text[:whole/2], '\n')+1:], "\n[…]\n"
	}
	if len(text) > 0 {
		l.report(gap + strings.ToValidUTF8(string(text), "\uFFFD"))
	}
	l.pending, l.skipped, l.timer = l.pending[whole:], false, nil
}

// Stop drops what is pending. Once it returns, report is not called again.
func (l *Live) Stop() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.timer != nil {
		l.timer.Stop()
	}
	l.pending = nil
}
