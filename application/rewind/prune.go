package rewind

import (
	"context"
	"errors"
	"time"

	"mirror/domain/conversation"
	"mirror/domain/undo"
	"mirror/ports"
)

// Prune deletes the journals of the prompts that are gone, but no checkpoint or restore
// from cutoff on, and all contents that only they needed. It fails with ports.ErrInUse
// while a turn is being recorded.
func (r *Recorder) Prune(ctx context.Context, cutoff time.Time) (deleted int, err error) {
	journals, err := r.Snapshots.Journals(ctx, "", 0)
	if err != nil {
		return 0, err
	}
	var gone []int64
	for _, journal := range journals {
		kept, err := r.stillWanted(ctx, journal, cutoff)
		if err != nil {
			return 0, err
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

func (r *Recorder) stillWanted(ctx context.Context, journal undo.Journal, cutoff time.Time) (bool, error) {
	var err error
	switch {
	case journal.Event != undo.Turn && journal.At >= cutoff.UnixNano():
		return true, nil // making it did not count as activity of its conversation
	case journal.Prompt.ID == 0: // it came before a first prompt, so it may be of any conversation in its folder
		_, err = r.Conversations.Latest(ctx, journal.Root)
	default:
		var entry conversation.Entry
		if entry, err = r.Conversations.Entry(ctx, journal.Prompt.ID); err == nil {
			return entry.Damaged != "" || entry.At.UnixNano() == journal.Prompt.At, nil
		}
	}
	if errors.Is(err, ports.ErrNotFound) {
		return false, nil
	}
	return true, err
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
