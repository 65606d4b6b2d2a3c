package fake

import (
	"context"
	"maps"
	"slices"
	"sync"

	"mirror/domain/memory"
	"mirror/ports"
)

// Memories is a ports.Memories. Its zero value is empty.
type Memories struct {
	mu sync.Mutex
	// all has the last saved first.
	all     []memory.Memory
	records map[string]string
	failure error
}

// Fail makes every call fail with err, until it is called with nil.
func (m *Memories) Fail(err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.failure = err
}

// Get implements ports.Memories.
func (m *Memories) Get(ctx context.Context, ref memory.Ref) (memory.Memory, error) {
	seen, err := m.List(ctx, ref.Repository, false)
	if at := slices.IndexFunc(seen, func(saved memory.Memory) bool { return saved.Ref == ref }); at >= 0 {
		return seen[at], nil
	} else if err == nil {
		err = ports.ErrNotFound
	}
	return memory.Memory{}, err
}

// List implements ports.Memories.
func (m *Memories) List(_ context.Context, repository string, pinned bool) ([]memory.Memory, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.failure != nil {
		return nil, m.failure
	}
	return slices.DeleteFunc(slices.Clone(m.all), func(saved memory.Memory) bool {
		return saved.Repository != "" && saved.Repository != repository || pinned && !saved.Pinned
	}), nil
}

// Find implements ports.Memories.
func (m *Memories) Find(ctx context.Context, repository string, terms []string, limit int) (memory.Matches, error) {
	seen, err := m.List(ctx, repository, false)
	matches, holders := memory.Matches{Holders: map[string]int{}}, make([][]int64, len(terms))
	for at, saved := range seen {
		held := saved.Terms()
		for i, term := range terms {
			if slices.Contains(held, term) && len(holders[i]) < memory.Common {
				holders[i] = append(holders[i], int64(-at))
				matches.Holders[term]++
			}
		}
	}
	for _, serial := range memory.Shortlist(holders, limit) {
		matches.Memories = append(matches.Memories, seen[-serial])
	}
	return matches, err
}

// Apply implements ports.Memories.
func (m *Memories) Apply(_ context.Context, change ports.MemoryChange) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.failure != nil {
		return m.failure
	}
	m.all = slices.DeleteFunc(m.all, func(saved memory.Memory) bool { return slices.Contains(change.Remove, saved.Ref) })
	for _, put := range change.Put {
		m.all = slices.Insert(slices.DeleteFunc(m.all, func(saved memory.Memory) bool { return saved.Ref == put.Ref }), 0, put)
	}
	if m.records == nil {
		m.records = map[string]string{}
	}
	maps.Copy(m.records, change.Records)
	return nil
}

// Record implements ports.Memories.
func (m *Memories) Record(_ context.Context, key string) (string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.records[key], m.failure
}
