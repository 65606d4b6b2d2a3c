package fake

import (
	"context"
	"maps"
	"slices"
	"sync"

	"mirror/domain/undo"
	"mirror/ports"
)

// Snapshots is ports.Snapshots in memory.
type Snapshots struct {
	holders  sync.RWMutex
	mu       sync.Mutex
	contents map[string][]byte
	latest   map[string]undo.Entry
	journals []undo.Journal
	lastID   int64
	failure  error
}

// NewSnapshots returns an empty store.
func NewSnapshots() *Snapshots {
	return &Snapshots{contents: map[string][]byte{}, latest: map[string]undo.Entry{}}
}

// FailSaves makes each Save fail with err, until it is called with nil.
func (s *Snapshots) FailSaves(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failure = err
}

// Holds reports whether text is among the contents.
func (s *Snapshots) Holds(text string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(slices.Collect(maps.Values(s.contents)), func(data []byte) bool { return string(data) == text })
}

// Hold implements ports.Snapshots.
func (s *Snapshots) Hold() (func(), error) {
	s.holders.RLock()
	return s.holders.RUnlock, nil
}

// Put implements ports.Snapshots.
func (s *Snapshots) Put(_ context.Context, contents map[string][]byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.Copy(s.contents, contents)
	return nil
}

// Get implements ports.Snapshots.
func (s *Snapshots) Get(_ context.Context, hash string) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if data, found := s.contents[hash]; found {
		return data, nil
	}
	return nil, ports.ErrNotFound
}

// Latest implements ports.Snapshots.
func (s *Snapshots) Latest(_ context.Context, dir string) (undo.Entry, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.latest[dir], nil
}

// SetLatest implements ports.Snapshots.
func (s *Snapshots) SetLatest(_ context.Context, dir string, scanned undo.Entry) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.latest[dir] = scanned
	return nil
}

// Save implements ports.Snapshots.
func (s *Snapshots) Save(_ context.Context, journal *undo.Journal) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failure != nil {
		return s.failure
	}
	if at := slices.IndexFunc(s.journals, func(j undo.Journal) bool { return j.ID == journal.ID }); at >= 0 {
		s.journals[at] = cloneJournal(*journal)
		return nil
	}
	s.lastID++
	journal.ID = s.lastID
	s.journals = append(s.journals, cloneJournal(*journal))
	return nil
}

func cloneJournal(j undo.Journal) undo.Journal {
	j.Changes, j.Seen, j.Windows = slices.Clone(j.Changes), maps.Clone(j.Seen), slices.Clone(j.Windows)
	return j
}

// Journals implements ports.Snapshots.
func (s *Snapshots) Journals(_ context.Context, root string, since int64) (found []undo.Journal, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, j := range s.journals {
		if (root == "" || j.Root == root) && j.At >= since {
			found = append(found, cloneJournal(j))
		}
	}
	return found, nil
}

// Forget implements ports.Snapshots.
func (s *Snapshots) Forget(_ context.Context, journals []int64, needed func() (map[string]bool, error)) error {
	if !s.holders.TryLock() {
		return ports.ErrInUse
	}
	defer s.holders.Unlock()
	s.mu.Lock()
	s.journals = slices.DeleteFunc(s.journals, func(j undo.Journal) bool { return slices.Contains(journals, j.ID) })
	maps.DeleteFunc(s.latest, func(dir string, _ undo.Entry) bool {
		return !slices.ContainsFunc(s.journals, func(j undo.Journal) bool { return j.Root == dir })
	})
	s.mu.Unlock()
	keep, err := needed()
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.contents, func(hash string, _ []byte) bool { return !keep[hash] })
	return nil
}
