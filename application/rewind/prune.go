package rewind

import (
	"context"
	"errors"
	"time"

	"mirror/domain/undo"
	"mirror/ports"
)

// Prune deletes the journals of the prompts that are gone, those from before cutoff
// that belong to no prompt, and all contents that only they needed. It fails with
// ports.ErrInUse while a turn is being recorded.
func (r *Recorder) Prune(ctx context.Context, cutoff time.Time) (deleted int, err error) {
	journals, err := r.Snapshots.Journals(ctx, "", 0)
	if err != nil {
		return 0, err
	}
	var gone []int64
	for _, journal := range journals {
		kept := journal.At >= cutoff.UnixNano()
		if journal.Prompt.ID != 0 {
			entry, err := r.Conversations.Entry(ctx, journal.Prompt.ID)
			if err != nil && !errors.Is(err, ports.ErrNotFound) {
				return 0, err
			}
			kept = err == nil && (entry.Damaged != "" || entry.At.UnixNano() == journal.Prompt.At)
		}
		if !kept {
			gone = append(gone, journal.ID)
		}
	}
	if err := r.Snapshots.Forget(ctx, gone, func() (map[string]bool, error) { return r.needed(ctx) }); err != nil {
		return 0, err
	}
	return len(gone), nil
}

// needed returns the hashes that the journals, and the last scans of their folders, lead to.
func (r *Recorder) needed(ctx context.Context) (map[string]bool, error) {
	journals, err := r.Snapshots.Journals(ctx, "", 0)
	if err != nil {
		return nil, err
	}
	var entries []undo.Entry
	needed, visited := map[string]bool{}, map[string]bool{}
	for _, journal := range journals {
		latest, err := r.Snapshots.Latest(ctx, journal.Root)
		if err != nil {
			return nil, err
		}
		entries = append(append(entries, latest), journal.Entries()...)
	}
	for len(entries) > 0 {
		entry := entries[len(entries)-1]
		entries = entries[:len(entries)-1]
		needed[entry.State.Hash], needed[entry.Listing] = true, true
		if !visited[entry.Listing] {
			visited[entry.Listing] = true
			below, err := r.listing(ctx, entry.Listing)
			if err != nil && !errors.Is(err, errNoCopy) {
				return nil, err
			}
			entries = append(entries, below...)
		}
	}
	return needed, nil
}
