package wiring

import (
	"github.com/google/wire"

	"mirror/adapters/fake"
	"mirror/adapters/git"
	"mirror/application/agent"
	"mirror/application/reviewer"
	"mirror/application/worktrees"
	"mirror/ports"
)

var realWorkspaces = wire.NewSet(git.New, wire.Bind(new(ports.Git), new(*git.Program)))

var fakeWorkspaces = wire.NewSet(wire.FieldsOf(new(*Fakes), "Git"), wire.Bind(new(ports.Git), new(*fake.Git)))

type workspaceExtensions []ports.Extension

var workspaceSet = wire.NewSet(
	newWorkspaceExtensions, worktrees.New, wire.Struct(new(worktrees.Ports), "*"), wire.Struct(new(reviewer.Reviewer), "*"),
	wire.Bind(new(agent.Checkouts), new(*worktrees.Worktrees)),
)

func newWorkspaceExtensions(trees *worktrees.Worktrees, review *reviewer.Reviewer) workspaceExtensions {
	return workspaceExtensions{trees.Extension(), review.Extension()}
}
