package wiring

import (
	"github.com/google/wire"

	"mirror/adapters/desktop"
	"mirror/adapters/fake"
	"mirror/application/beta"
	"mirror/application/display"
	"mirror/application/inference"
	"mirror/application/onboarding"
	"mirror/application/outputstyle"
	"mirror/application/settings"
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

// feedbackURL is where /feedback leads. A build sets it with -ldflags -X.
var feedbackURL string

func newHabitExtensions(launch ports.Launch, env ports.Env, files ports.Files, config ports.Config,
	desktop ports.Desktop, pictures ports.Pictures, models *inference.Models,
) habitExtensions {
	return habitExtensions{
		display.Extension(launch, env, files, desktop, pictures),
		settings.Extension(config, models.Catalog),
		outputstyle.Extension(launch, files),
		onboarding.Extension(),
		beta.Extension(launch, env, desktop, feedbackURL),
	}
}
