package fake

import (
	"context"
	"strings"

	"mirror/domain/worktree"
)

// Clone implements ports.Git, for addresses that start with file://.
func (g *Git) Clone(_ context.Context, url, top string) error {
	return g.in(strings.TrimPrefix(url, "file://"), func(repo *gitRepo, head *worktree.Checkout) error {
		g.files.Mkdir(top + "/.git")
		g.checkOut(top, nil, g.tree(repo.refs[gitHeads+head.Branch]))
		return nil
	})
}
