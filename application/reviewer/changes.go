package reviewer

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"mirror/application/rewind"
	"mirror/domain/worktree"
	"mirror/ports"
)

// changes is a set of diffs, whose paths start from the workspace's directory.
type changes struct {
	title string
	files []worktree.FileDiff
}

func (r *Reviewer) sinceBase(ctx context.Context, w ports.Workspace) (changes, error) {
	found, err := r.Worktrees.Changes(ctx, w)
	if errors.Is(err, ports.ErrTooLarge) {
		err = errors.New("the changes are too large to review. Add generated files to .gitignore, or review one turn with /diff <turn>")
	}
	for i, file := range found.Files {
		found.Files[i].Path = relative(w, filepath.Join(found.Root, file.Path))
	}
	return changes{"Changes since " + found.Base, found.Files}, err
}

func (r *Reviewer) ofTurn(ctx context.Context, w ports.Workspace, number int) (changes, error) {
	diffs, err := r.Recorder.Diffs(ctx, w, number)
	found := changes{title: fmt.Sprintf("Changes of turn %d", number)}
	for _, diff := range diffs {
		found.files = append(found.files, fileDiff(relative(w, diff.Path), diff))
	}
	return found, err
}

func fileDiff(path string, diff rewind.Diff) worktree.FileDiff {
	file, notes := worktree.FileDiff{Path: path}, []string{}
	if diff.Created {
		notes = append(notes, "new")
	} else if diff.Deleted {
		notes = append(notes, "deleted")
	}
	switch {
	case diff.Omitted != "":
		notes = append(notes, diff.Omitted)
	case strings.ContainsRune(diff.Before, 0) || strings.ContainsRune(diff.After, 0):
		notes = append(notes, "binary")
	default:
		file.Hunks = strings.TrimPrefix(udiff.Unified("a", "b", diff.Before, diff.After), "--- a\n+++ b\n")
	}
	file.Note = strings.Join(notes, ", ")
	return file
}

func relative(w ports.Workspace, path string) string {
	if inside, err := filepath.Rel(w.Dir(), path); err == nil {
		return inside
	}
	return path
}

// withCommented adds the files that have comments and no changes, so that no comment is out of reach.
func (c changes) withCommented(stored notes) changes {
	for _, comment := range stored.Comments {
		if !slices.ContainsFunc(c.files, func(file worktree.FileDiff) bool { return file.Path == comment.Path }) {
			c.files = append(c.files, worktree.FileDiff{Path: comment.Path, Note: "no changes"})
		}
	}
	return c
}

// summary is a file's note and its counts of lines and open comments.
func summary(file worktree.FileDiff, stored notes) string {
	var parts []string
	if file.Hunks != "" {
		parts = append(parts, fmt.Sprintf("+%d -%d", strings.Count(file.Hunks, "\n+"), strings.Count(file.Hunks, "\n-")))
	}
	if file.Note != "" {
		parts = append(parts, file.Note)
	}
	if open := stored.unresolved(file.Path); open > 0 {
		parts = append(parts, fmt.Sprintf("%d unresolved", open))
	}
	return strings.Join(parts, ", ")
}

// unresolved counts the open comments of a file, or all of them if path is empty.
func (n notes) unresolved(path string) (count int) {
	for _, comment := range n.Comments {
		if !comment.Resolved && (path == "" || comment.Path == path) {
			count++
		}
	}
	return count
}
