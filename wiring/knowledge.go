package wiring

import (
	"github.com/google/wire"

	"mirror/adapters/fake"
	"mirror/adapters/sqlite"
	webadapter "mirror/adapters/web"
	"mirror/application/memories"
	"mirror/application/skills"
	"mirror/application/web"
	"mirror/ports"
)

var realKnowledge = wire.NewSet(
	sqlite.NewMemories, wire.Bind(new(ports.Memories), new(*sqlite.Memories)),
	webadapter.NewReader, wire.Bind(new(ports.Web), new(*webadapter.Reader)),
	webadapter.NewFirecrawl, wire.Bind(new(ports.Crawler), new(*webadapter.Firecrawl)),
)

// KnowledgeFakes are the memory store and the web.
type KnowledgeFakes struct {
	Memories *fake.Memories
	Web      *fake.Web
}

func newKnowledgeFakes() KnowledgeFakes { return KnowledgeFakes{&fake.Memories{}, &fake.Web{}} }

var fakeKnowledge = wire.NewSet(
	wire.FieldsOf(new(*Fakes), "KnowledgeFakes"),
	wire.FieldsOf(new(KnowledgeFakes), "Memories", "Web"),
	wire.Bind(new(ports.Memories), new(*fake.Memories)),
	wire.Bind(new(ports.Web), new(*fake.Web)),
	wire.Bind(new(ports.Crawler), new(*fake.Web)),
)

type knowledgeExtensions []ports.Extension

var knowledgeSet = wire.NewSet(newKnowledgeExtensions, wire.Struct(new(memories.Ports), "*"), wire.Struct(new(web.Ports), "*"))

func newKnowledgeExtensions(paths ports.Paths, files ports.Files, config ports.Config, memory memories.Ports, net web.Ports) knowledgeExtensions {
	return knowledgeExtensions{skills.Extension(paths, files, config), memories.Extension(memory), web.Extension(net)}
}
