package fake

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mirror/domain/worktree"
)

// gitTree maps a path to its content.
type gitTree map[string]string

type gitCommit struct {
	worktree.NewCommit
	order int
}

func gitID(value any) string { return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v", value))) }

func (g *Git) storeTree(tree gitTree) string {
	id := gitID(tree)
	g.trees[id] = tree
	return id
}

func (g *Git) storeCommit(commit worktree.NewCommit) string {
	stored := gitCommit{commit, len(g.commits)}
	g.commits[gitID(stored)] = stored
	return gitID(stored)
}

// tree takes the ID of a tree or of a commit.
func (g *Git) tree(id string) gitTree {
	if commit, found := g.commits[id]; found {
		id = commit.Tree
	}
	return g.trees[id]
}

// differing lists the paths at which two trees differ.
func (t gitTree) differing(other gitTree) []string {
	paths := slices.AppendSeq(slices.Collect(maps.Keys(t)), maps.Keys(other))
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(name string) bool {
		a, inA := t[name]
		b, inB := other[name]
		return a == b && inA == inB
	})
}

// history lists all that tips hold, the newest first.
func (g *Git) history(tips ...string) (ids []string) {
	for tips = slices.Clone(tips); len(tips) > 0; tips = tips[1:] {
		if commit, found := g.commits[tips[0]]; found && !slices.Contains(ids, tips[0]) {
			ids, tips = append(ids, tips[0]), append(tips, commit.Parents...)
		}
	}
	slices.SortFunc(ids, func(a, b string) int { return g.commits[b].order - g.commits[a].order })
	return ids
}

func (g *Git) shared(tip string, others ...string) string {
	theirs := g.history(others...)
	for _, id := range g.history(tip) {
		if slices.Contains(theirs, id) {
			return id
		}
	}
	return ""
}

// Log implements ports.Git.
func (g *Git) Log(_ context.Context, _, tip string, others ...string) (commits []worktree.Commit, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	theirs := g.history(others...)
	for _, id := range g.history(tip) {
		if subject, _, _ := strings.Cut(g.commits[id].Message, "\n"); !slices.Contains(theirs, id) {
			commits = append(commits, worktree.Commit{ID: id, Subject: subject})
		}
	}
	return commits, nil
}

// MergeBase implements ports.Git.
func (g *Git) MergeBase(_ context.Context, _, tip string, others ...string) (string, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.shared(tip, others...), nil
}

// Merge implements ports.Git.
func (g *Git) Merge(_ context.Context, _, ours, theirs string) (tree string, conflicts []string, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	base, merged, their := g.tree(g.shared(ours, theirs)), maps.Clone(g.tree(ours)), g.tree(theirs)
	edited, apart := base.differing(merged), merged.differing(their)
	for _, name := range base.differing(their) {
		if slices.Contains(edited, name) && slices.Contains(apart, name) {
			conflicts = append(conflicts, name)
		} else if content, kept := their[name]; kept {
			merged[name] = content
		} else {
			delete(merged, name)
		}
	}
	if len(conflicts) > 0 {
		return "", conflicts, nil
	}
	return g.storeTree(merged), nil, nil
}

// Record implements ports.Git.
func (g *Git) Record(_ context.Context, _ string, commit worktree.NewCommit) (string, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.storeCommit(commit), nil
}

// Touched implements ports.Git.
func (g *Git) Touched(_ context.Context, _, from, to string) ([]string, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.tree(from).differing(g.tree(to)), nil
}

// Advance implements ports.Git.
func (g *Git) Advance(_ context.Context, dir, branch, commit string) error {
	return g.in(dir, func(repo *gitRepo, checkout *worktree.Checkout) error {
		old := repo.refs[gitHeads+branch]
		if g.shared(old, commit) != old {
			return errors.New("not a fast-forward")
		}
		if checkout.Branch == branch {
			from, to := g.tree(old), g.tree(commit)
			local := from.differing(g.read(checkout.Path, ""))
			if slices.ContainsFunc(from.differing(to), func(name string) bool { return slices.Contains(local, name) }) {
				return errors.New("local changes would be overwritten")
			}
			g.checkOut(checkout.Path, from, to)
			checkout.Head = commit
		} else if _, held := (worktree.Repository{Checkouts: repo.checkouts}).Holder(branch); held {
			return errors.New(branch + " is checked out elsewhere")
		}
		repo.refs[gitHeads+branch] = commit
		return nil
	})
}
