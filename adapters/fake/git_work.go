package fake

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"mirror/domain/worktree"
)

// read returns all the files of a checkout below a folder of it.
func (g *Git) read(top, folder string) gitTree {
	tree := gitTree{}
	entries, _ := g.files.ReadDir(path.Join(top, folder))
	for _, entry := range entries {
		switch name := path.Join(folder, entry.Name()); {
		case name == ".git":
		case entry.IsDir():
			maps.Copy(tree, g.read(top, name))
		default:
			tree[name] = g.files.Content(path.Join(top, name))
		}
	}
	return tree
}

// scan returns a checkout's files, and apart from them the names of those that are ignored.
func (g *Git) scan(checkout *worktree.Checkout) (tree gitTree, ignored []string) {
	tree = g.read(checkout.Path, "")
	patterns := tree[".gitignore"]
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		if _, tracked := g.tree(checkout.Head)[name]; !tracked && gitMatches(patterns, name) {
			ignored = append(ignored, name)
			delete(tree, name)
		}
	}
	return tree, ignored
}

func gitMatches(patterns, name string) bool {
	for _, pattern := range strings.Fields(patterns) {
		for part := range strings.SplitSeq(name, "/") {
			if matched, _ := path.Match(pattern, part); matched {
				return true
			}
		}
	}
	return false
}

func (g *Git) checkOut(top string, from, to gitTree) {
	for _, name := range from.differing(to) {
		if content, kept := to[name]; kept {
			g.files.Put(path.Join(top, name), content)
		} else {
			_ = g.files.Remove(path.Join(top, name))
		}
	}
}

// Status implements ports.Git.
func (g *Git) Status(_ context.Context, dir string) (work worktree.Work, err error) {
	err = g.in(dir, func(_ *gitRepo, checkout *worktree.Checkout) error {
		tree, ignored := g.scan(checkout)
		head := g.tree(checkout.Head)
		work.Ignored = ignored
		for _, name := range head.differing(tree) {
			if _, tracked := head[name]; tracked {
				work.Changed = append(work.Changed, name)
			} else {
				work.Untracked = append(work.Untracked, name)
			}
		}
		return nil
	})
	return work, err
}

// Included implements ports.Git.
func (g *Git) Included(ctx context.Context, dir string) ([]string, error) {
	work, err := g.Status(ctx, dir)
	patterns := g.files.Content(dir + "/.worktreeinclude")
	return slices.DeleteFunc(work.Ignored, func(name string) bool { return !gitMatches(patterns, name) }), err
}

// Snapshot implements ports.Git.
func (g *Git) Snapshot(_ context.Context, dir string) (id string, err error) {
	err = g.in(dir, func(_ *gitRepo, checkout *worktree.Checkout) error {
		tree, _ := g.scan(checkout)
		id = g.storeTree(tree)
		return nil
	})
	return id, err
}

// Salvage implements ports.Git. Nothing is ever staged or overlooked.
func (g *Git) Salvage(ctx context.Context, dir string, _ worktree.Work) (staged, all string, err error) {
	all, err = g.Snapshot(ctx, dir)
	return "", all, err
}

// Commit implements ports.Git.
func (g *Git) Commit(_ context.Context, dir, message string) (id string, err error) {
	err = g.in(dir, func(repo *gitRepo, checkout *worktree.Checkout) error {
		tree, _ := g.scan(checkout)
		if len(tree.differing(g.tree(checkout.Head))) == 0 {
			return errors.New("nothing to commit")
		}
		id = g.storeCommit(worktree.NewCommit{Tree: g.storeTree(tree), Message: message, Parents: strings.Fields(checkout.Head)})
		if checkout.Head = id; checkout.Branch != "" {
			repo.refs[gitHeads+checkout.Branch] = id
		}
		return nil
	})
	return id, err
}

// Diff implements ports.Git.
func (g *Git) Diff(_ context.Context, dir, commit string) (files []worktree.FileDiff, err error) {
	err = g.in(dir, func(_ *gitRepo, checkout *worktree.Checkout) error {
		before := g.tree(commit)
		after, _ := g.scan(checkout)
		for _, name := range before.differing(after) {
			file := worktree.FileDiff{Path: name, Hunks: strings.TrimPrefix(udiff.Unified("a", "b", before[name], after[name]), "--- a\n+++ b\n")}
			if _, found := before[name]; !found {
				file.Note = "new"
			} else if _, found := after[name]; !found {
				file.Note = "deleted"
			}
			files = append(files, file)
		}
		return nil
	})
	return files, err
}
