package ports

import (
	"context"

	"mirror/domain/undo"
)

// Tree is the file system as undo needs it. Paths are absolute, and a symlink at
// the end of one is never followed.
type Tree interface {
	// Stamps returns the stamp of each name in dir.
	Stamps(dir string, names []string) []undo.Stamp
	// Readlink returns the target of a symlink.
	Readlink(path string) (string, error)
	// Place makes path a folder, a file with data or a link to data, wholly or not at
	// all. It replaces a file or a link with one, creates missing parents, and
	// refuses a path that leads through a symlink.
	Place(path string, state undo.State, data []byte) error
	// Now is the time. A later change may be stamped up to undo.Tick earlier.
	Now() int64
	// Fence returns a time after the stamps of all earlier changes, and not after
	// that of any later one. It may wait for up to undo.Tick.
	Fence() int64
	// Watch starts to note changes to the entries of folders. Not every system can.
	Watch(dirs []string) (Watch, error)
}

// Watch is for one goroutine at a time.
type Watch interface {
	// Changed returns, sorted, the folders in which this machine may have changed an
	// entry since the start. known is false if so much happened that some are missing.
	Changed() (dirs []string, known bool)
	Stop()
}

// Snapshots stores contents by their hashes, and the journals that refer to them.
// Whatever a call has returned survives the death of the process.
type Snapshots interface {
	// Hold keeps Forget out until release, so that contents can be put before a
	// journal refers to them. Any number of callers can hold at once.
	Hold() (release func(), err error)
	// Put stores contents under their hashes.
	Put(ctx context.Context, contents map[string][]byte) error
	// Get fails with ErrNotFound.
	Get(ctx context.Context, hash string) ([]byte, error)
	// Latest returns a folder as it was last scanned, or the zero Entry.
	Latest(ctx context.Context, dir string) (undo.Entry, error)
	SetLatest(ctx context.Context, dir string, scanned undo.Entry) error
	// Save adds a journal and sets its ID, or replaces the one with that ID.
	Save(ctx context.Context, journal *undo.Journal) error
	// Journals returns those of root, or of all if it is empty, from the time since
	// on, oldest first.
	Journals(ctx context.Context, root string, since int64) ([]undo.Journal, error)
	// Forget deletes journals, and the Latest of each folder that has none left.
	// Then it deletes all contents but those that needed returns. It fails with
	// ErrInUse, and changes nothing, while anyone holds.
	Forget(ctx context.Context, journals []int64, needed func() (map[string]bool, error)) error
}
