package wiring

import (
	"github.com/google/wire"

	"mirror/adapters/git"
	"mirror/adapters/python"
	"mirror/adapters/sqlite"
	"mirror/application/doctor"
	"mirror/application/settings"
	"mirror/ports"
)

// releaseURL is the folder of the latest release, for "mirror update". A build sets it with -ldflags -X.
var releaseURL string

var realUpkeep = wire.NewSet(newProbes)

func newProbes(program *git.Program, hosts *python.Hosts,
	conversations *sqlite.Conversations, habits *sqlite.Habits, memories *sqlite.Memories, snapshots *sqlite.Snapshots,
) ports.Probes {
	return ports.Probes{program.Diagnose, hosts.Diagnose, conversations.Diagnose, habits.Diagnose, memories.Diagnose, snapshots.Diagnose}
}

var fakeUpkeep = wire.NewSet(wire.Value(ports.Probes{}))

type upkeepExtensions []ports.Extension

var upkeepSet = wire.NewSet(newUpkeepExtensions, wire.Struct(new(settings.File), "*"), wire.Struct(new(doctor.Doctor), "*"))

func newUpkeepExtensions(file *settings.File, checks *doctor.Doctor) upkeepExtensions {
	return upkeepExtensions{file.Extension(), checks.Extension()}
}
