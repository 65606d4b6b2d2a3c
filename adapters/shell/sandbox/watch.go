//go:build linux || darwin

package sandbox

import (
	"crypto/rand"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	watchInterval = 100 * time.Millisecond
	// briefTime is how long a command may run and still be taken for the maker of what needs consent.
	briefTime = 10 * time.Second
)

// watch looks out for the protected paths that a command could make, as only a path
// that exists can be mounted read-only. Sandbox.mu guards it.
type watch struct {
	absent []string
	stop   func()
	report io.Writer
	// outside counts the unconfined commands that started after it, and still run.
	outside int
}

// needsConsent reports whether a new file at path runs nothing until the user agrees.
func needsConsent(path string) bool {
	name := filepath.Base(path)
	return name == ".mirror" || name == ".mcp.json"
}

// Watch moves aside the protected paths that appear until the last of a command's processes
// has ended. Stop ends those. The result is to be called when the command itself has
// ended: it writes what has been done to now, and from then on to later.
func (s *Sandbox) Watch(p *Process, stop func()) (ended func(now, later io.Writer)) {
	if len(p.absent) == 0 {
		return func(_, _ io.Writer) {}
	}
	var done strings.Builder
	started := time.Now()
	w := &watch{absent: slices.DeleteFunc(slices.Clone(p.absent), needsConsent), stop: stop, report: &done}
	if len(w.absent) > 0 {
		s.locked(func() {
			if s.watches == nil {
				s.watches = map[*watch]bool{}
			}
			s.watches[w] = true
		})
		go s.follow(w, p.gone)
	}
	return func(now, later io.Writer) {
		s.locked(func() {
			w.check()
			for _, path := range p.absent {
				if needsConsent(path) && time.Since(started) < briefTime && exists(path) {
					moveAside(path, &done)
				}
			}
			w.report = later
		})
		if done.Len() > 0 {
			_, _ = io.WriteString(now, done.String())
		}
	}
}

func (s *Sandbox) follow(w *watch, gone <-chan struct{}) {
	for {
		select {
		case <-time.After(watchInterval):
			s.locked(w.check)
		case <-gone:
			s.locked(func() { w.check(); delete(s.watches, w) })
			return
		}
	}
}

// Outside takes what appears until end is called for the work of a command that the user let run unconfined.
func (s *Sandbox) Outside() (end func()) {
	var earlier []*watch
	count := func(step int) {
		for _, w := range earlier {
			w.check()
			w.outside += step
		}
	}
	s.locked(func() { earlier = slices.Collect(maps.Keys(s.watches)); count(1) })
	return func() {
		s.locked(func() {
			earlier = slices.DeleteFunc(earlier, func(w *watch) bool { return !s.watches[w] })
			count(-1)
		})
	}
}

func (w *watch) check() {
	for _, path := range w.absent {
		switch {
		case !exists(path):
		case w.outside == 0:
			moveAside(path, w.report)
		default:
			_, _ = fmt.Fprintf(w.report, "\nmirror: this command was stopped, as it could change the new %s. Start it again\n", path)
			w.absent = slices.DeleteFunc(slices.Clone(w.absent), func(other string) bool { return other == path })
			go w.stop()
		}
	}
}

// moveAside deletes nothing, since the user may have made the path meanwhile.
func moveAside(path string, report io.Writer) {
	aside := path + ".blocked-" + strings.ToLower(rand.Text()[:6])
	outcome := "It was moved to " + aside
	if err := rename(path, aside); err != nil {
		outcome = fmt.Sprintf("It could not be moved away (%v): check it before you go on", err)
	}
	_, _ = fmt.Fprintf(report, "\nmirror: making %s is not permitted in the sandbox. %s\n", path, outcome)
}
