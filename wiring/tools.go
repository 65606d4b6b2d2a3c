package wiring

import (
	"github.com/google/wire"

	"mirror/adapters/fake"
	"mirror/adapters/files"
	"mirror/ports"
)

var realTools = wire.NewSet(files.New, wire.Bind(new(ports.Files), new(*files.Disk)))

// ToolFakes are the machine that tools work on.
type ToolFakes struct {
	Files *fake.Files
}

func newToolFakes() ToolFakes { return ToolFakes{fake.NewFiles()} }

var fakeTools = wire.NewSet(
	wire.FieldsOf(new(*Fakes), "ToolFakes"),
	wire.FieldsOf(new(ToolFakes), "Files"),
	wire.Bind(new(ports.Files), new(*fake.Files)),
)

type toolExtensions []ports.Extension

var toolSet = wire.NewSet(newToolExtensions)

func newToolExtensions() toolExtensions { return nil }
