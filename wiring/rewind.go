package wiring

import (
	"github.com/google/wire"

	"mirror/adapters/fake"
	"mirror/adapters/sqlite"
	"mirror/application/conversations"
	"mirror/application/rewind"
	"mirror/ports"
)

var realRewind = wire.NewSet(sqlite.NewSnapshots, wire.Bind(new(ports.Snapshots), new(*sqlite.Snapshots)))

var fakeRewind = wire.NewSet(wire.FieldsOf(new(*Fakes), "Snapshots"), wire.Bind(new(ports.Snapshots), new(*fake.Snapshots)))

type rewindExtensions []ports.Extension

var rewindSet = wire.NewSet(
	newRewindExtensions, rewind.New, wire.Struct(new(rewind.Ports), "*"), wire.Struct(new(conversations.Library), "*"),
)

func newRewindExtensions(library *conversations.Library, recorder *rewind.Recorder) rewindExtensions {
	return rewindExtensions{library.Extension(), recorder.Extension()}
}
