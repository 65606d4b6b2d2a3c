// Package wiring is the only place that knows every adapter. Each area of the
// product has a file with its real adapters, its fakes and its extensions.
package wiring

//go:generate go tool wire

import (
	"slices"

	"github.com/google/wire"

	"mirror/adapters/fake"
	"mirror/application/agent"
	"mirror/application/connections"
	"mirror/ports"
)

// application is the same for real and fake adapters.
var application = wire.NewSet(
	agent.New, wire.Struct(new(agent.Parts), "*"), wire.FieldsOf(new(ports.Launch), "Paths"),
	bundled, newCoreExtensions, permissionSet, inferenceSet, toolSet, taskSet, hookSet, knowledgeSet, goalSet, habitSet, workspaceSet, rewindSet, scriptSet, connectionSet, pythonSet, upkeepSet,
)

// bundled orders the extensions, and so the system prompt, the tools and the commands.
func bundled(core coreExtensions, inference inferenceExtensions, tools toolExtensions, tasks taskExtensions, hooks hookExtensions, knowledge knowledgeExtensions, goals goalExtensions, habits habitExtensions, workspaces workspaceExtensions, rewind rewindExtensions, scripts scriptExtensions, servers *connections.Connections, python pythonExtensions, upkeep upkeepExtensions) []ports.Extension {
	return slices.Concat[[]ports.Extension](core, inference, tools, tasks, hooks, knowledge, goals, rewind, scripts, workspaces, []ports.Extension{servers.Extension()}, habits, python, upkeep)
}

// Fakes are the in-memory twins of all outbound ports.
type Fakes struct {
	CoreFakes
	ProtocolFakes
	ToolFakes
	KnowledgeFakes
	HabitFakes
	ConnectionFakes
	PythonFakes
	Git             *fake.Git
	Snapshots       *fake.Snapshots
	LanguageServers *fake.LanguageServers
}

// NewFakes returns an empty world.
func NewFakes() *Fakes {
	tools := newToolFakes()
	return &Fakes{newCoreFakes(), newProtocolFakes(), tools, newKnowledgeFakes(), newHabitFakes(), newConnectionFakes(), newPythonFakes(), fake.NewGit(tools.Files), fake.NewSnapshots(), &fake.LanguageServers{}}
}
