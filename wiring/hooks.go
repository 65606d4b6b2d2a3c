package wiring

import (
	"github.com/google/wire"

	"mirror/application/hooks"
	"mirror/application/plugins"
	"mirror/application/promptcommands"
	"mirror/ports"
)

// hookExtensions come before rewind, which must see what a hook does to a file, and
// before the connections, which start the plugins' servers.
type hookExtensions []ports.Extension

var hookSet = wire.NewSet(newHookExtensions, plugins.New, wire.Struct(new(plugins.Ports), "*"), wire.Struct(new(hooks.Ports), "*"))

func newHookExtensions(p hooks.Ports, installed *plugins.Plugins) hookExtensions {
	return hookExtensions{promptcommands.Extension(p.Launch, p.Files), installed.Extension(), hooks.Extension(p, installed.Hooks)}
}
