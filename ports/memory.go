package ports

import (
	"context"

	"mirror/domain/memory"
)

// Memories stores what outlasts a conversation. A repository sees its own memories
// and the global ones. Reading creates nothing. Any method can fail with ErrBusy.
type Memories interface {
	// Get returns one memory, or ErrNotFound.
	Get(ctx context.Context, ref memory.Ref) (memory.Memory, error)
	// List returns all that a repository sees, or only the pinned, the last saved first.
	List(ctx context.Context, repository string, pinned bool) ([]memory.Memory, error)
	// Find returns up to limit memories that a repository sees, as memory.Shortlist
	// orders them by their Terms. Of the holders of a common term it may consider only the newest.
	Find(ctx context.Context, repository string, terms []string, limit int) (memory.Matches, error)
	// Apply makes a change, wholly or not at all.
	Apply(ctx context.Context, change MemoryChange) error
	// Record returns what a change stored under a key, or "".
	Record(ctx context.Context, key string) (string, error)
}

// MemoryChange removes memories, and then saves others in place of any with the same Ref.
type MemoryChange struct {
	Remove []memory.Ref
	Put    []memory.Memory
	// Records is bookkeeping that must agree with the memories, such as what was imported.
	Records map[string]string
}
