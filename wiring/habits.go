package wiring

import (
	"github.com/google/wire"

	"mirror/adapters/desktop"
	"mirror/adapters/fake"
	"mirror/ports"
)

var realHabits = wire.NewSet(desktop.New, wire.Bind(new(ports.Desktop), new(*desktop.Desktop)))

// HabitFakes are the user's desktop.
type HabitFakes struct {
	Desktop *fake.Desktop
}

func newHabitFakes() HabitFakes { return HabitFakes{fake.NewDesktop()} }

var fakeHabits = wire.NewSet(
	wire.FieldsOf(new(*Fakes), "HabitFakes"),
	wire.FieldsOf(new(HabitFakes), "Desktop"),
	wire.Bind(new(ports.Desktop), new(*fake.Desktop)),
)

type habitExtensions []ports.Extension

var habitSet = wire.NewSet(newHabitExtensions)

func newHabitExtensions() habitExtensions { return nil }
