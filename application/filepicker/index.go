// Package filepicker finds a project's files by a few letters, for @ and /editor.
package filepicker

import (
	"context"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"mirror/application/search"
	"mirror/ports"
)

const (
	// A search after this long a pause is a new one, and lists the files again.
	pause = 5 * time.Second
	// quickToList is the number of files up to which a search waits for the new list.
	quickToList = 10_000
	maxListTime = time.Minute
)

// Picker keeps the list of files of the directory that was searched last.
type Picker struct {
	finder *search.Finder
	files  ports.Files
	clock  ports.Clock

	mu               sync.Mutex
	dir              string
	used             time.Time
	newest, previous *listing
}

// listing is complete once done is closed.
type listing struct {
	done    chan struct{}
	entries []entry
	// failure is reported to one search only, and not at each key.
	failure chan error
}

// New returns a Picker that has listed nothing yet.
func New(finder *search.Finder, files ports.Files, clock ports.Clock) *Picker {
	return &Picker{finder: finder, files: files, clock: clock}
}

// find returns the best matches, as paths below dir.
func (p *Picker) find(ctx context.Context, dir, query string, limit int) ([]string, error) {
	list := p.listing(ctx, dir, query == "")
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-list.done:
		return rank(list.entries, query, limit), <-list.failure
	}
}

func (p *Picker) listing(ctx context.Context, dir string, opening bool) *listing {
	p.mu.Lock()
	defer p.mu.Unlock()
	if dir != p.dir {
		p.dir, p.newest = dir, nil
	}
	now := p.clock.Now()
	if p.newest == nil || p.newest.ready() && (opening || now.Sub(p.used) > pause) {
		p.previous, p.newest = p.newest, &listing{done: make(chan struct{}), failure: make(chan error, 1)}
		// The next key cancels this search, but wants the same list.
		go p.newest.fill(context.WithoutCancel(ctx), p.finder, dir)
	}
	p.used = now
	if p.previous != nil && len(p.previous.entries) > quickToList && !p.newest.ready() {
		return p.previous
	}
	p.previous = nil
	return p.newest
}

func (l *listing) ready() bool {
	select {
	case <-l.done:
		return true
	default:
		return false
	}
}

func (l *listing) fill(ctx context.Context, finder *search.Finder, dir string) {
	defer close(l.done)
	defer close(l.failure)
	ctx, cancel := context.WithTimeout(ctx, maxListTime)
	defer cancel()
	found, err := finder.Walk(ctx, search.Scope{Root: dir, Keep: func(_ string, entry fs.DirEntry) bool {
		return entry.Type()&^(fs.ModeDir|fs.ModeSymlink) == 0
	}})
	if err != nil {
		l.failure <- fmt.Errorf("cannot list the files: %w", err)
	}
	l.entries = newEntries(found.Paths)
}
