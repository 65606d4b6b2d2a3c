package worktrees

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"mirror/domain/worktree"
	"mirror/ports"
)

// The preferences of a checkout, which are kept under its top folder.
const (
	aliasKey  = "worktree.alias"
	recordKey = "worktree.record"
)

// record is what Git does not know of a managed worktree.
type record struct {
	Base worktree.Base
	// Origin is the top of the checkout whose trust it shares.
	Origin string
	// Exposed are the copied files that the worktree's own rules did not ignore.
	Exposed []string
	// Landed is the last entry of the conversation whose work has landed.
	Landed int64
}

// record is empty for a worktree of which nothing is known.
func (t *Worktrees) record(ctx context.Context, root string) (kept record, err error) {
	saved, err := t.Preferences.All(ctx, root)
	if saved[recordKey] != "" {
		err = json.Unmarshal([]byte(saved[recordKey]), &kept)
	}
	return kept, err
}

// recordOf takes a worktree with no record to come from the primary checkout's branch.
func (t *Worktrees) recordOf(ctx context.Context, here place) (record, error) {
	kept, err := t.record(ctx, here.root)
	if kept.Base.Commit == "" {
		kept.Base.Branch = here.repo.Checkouts[0].Branch
	}
	return kept, err
}

func (t *Worktrees) saveRecord(ctx context.Context, root string, kept record) error {
	data, _ := json.Marshal(kept)
	return t.Preferences.Set(ctx, root, recordKey, string(data))
}

// forget removes the preferences of a workspace and of its checkout.
func (t *Worktrees) forget(ctx context.Context, of tab) (err error) {
	for _, dir := range []string{of.root, of.dir} {
		saved, failure := t.Preferences.All(ctx, dir)
		err = errors.Join(err, failure)
		for key := range saved {
			err = errors.Join(err, t.Preferences.Set(ctx, dir, key, ""))
		}
	}
	return err
}

// inherit gives a new workspace the model and efforts that another has saved, and nothing else.
func (t *Worktrees) inherit(ctx context.Context, heir tab, from string) error {
	saved, err := t.Preferences.All(ctx, from)
	err = errors.Join(err, t.forget(ctx, heir))
	for key, value := range saved {
		if key == "model" || strings.HasPrefix(key, "effort:") {
			err = errors.Join(err, t.Preferences.Set(ctx, heir.dir, key, value))
		}
	}
	return err
}

// Changes is a workspace's work: all that differs from its base.
type Changes struct {
	// Root is the top of the checkout, and Base names what the files are compared with.
	Root, Base string
	Files      []worktree.FileDiff
}

// Changes compares a managed worktree with the last commit that it shares with its
// base, and any other checkout with its HEAD. It fails with ports.ErrNoRepository.
func (t *Worktrees) Changes(ctx context.Context, w ports.Workspace) (Changes, error) {
	here, err := t.findPresent(ctx, w)
	if err != nil {
		return Changes{}, err
	}
	changes, from := Changes{Root: here.root, Base: "HEAD"}, here.checkout.Head
	if here.managed {
		base, tips, err := t.baseTips(ctx, here)
		if err != nil {
			return changes, err
		}
		if shared, _ := t.Git.MergeBase(ctx, here.root, from, tips...); shared != "" {
			changes.Base, from = worktree.Base{Branch: base.Branch, Commit: shared}.String(), shared
		}
	}
	changes.Files, err = t.Git.Diff(ctx, here.root, from)
	return changes, err
}

func (t *Worktrees) baseTips(ctx context.Context, here place) (worktree.Base, []string, error) {
	kept, err := t.recordOf(ctx, here)
	if err != nil {
		return kept.Base, nil, err
	}
	refs, err := t.Git.Refs(ctx, here.repo.Root)
	return kept.Base, refs.Tips(kept.Base), err
}
