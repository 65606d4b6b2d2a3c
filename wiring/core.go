package wiring

import (
	"os"

	"github.com/google/wire"

	"mirror/adapters/config"
	"mirror/adapters/fake"
	"mirror/adapters/sqlite"
	"mirror/adapters/system"
	"mirror/application/permissions"
	"mirror/application/prompt"
	"mirror/application/textcall"
	"mirror/ports"
)

var realCore = wire.NewSet(
	sqlite.NewConversations, wire.Bind(new(ports.Conversations), new(*sqlite.Conversations)),
	sqlite.NewHabits, wire.Bind(new(ports.Prompts), new(*sqlite.Habits)), wire.Bind(new(ports.Preferences), new(*sqlite.Habits)),
	config.New, wire.Bind(new(ports.Config), new(*config.Files)),
	system.NewLog, wire.Bind(new(ports.Log), new(*system.Log)),
	wire.InterfaceValue(new(ports.Clock), system.Clock{}),
	wire.Value(ports.Env(os.LookupEnv)),
)

// CoreFakes are the stores, the clock and the environment.
type CoreFakes struct {
	Conversations *fake.Conversations
	Prompts       *fake.Prompts
	Preferences   *fake.Preferences
	Config        *fake.Config
	Log           *fake.Log
	Clock         *fake.Clock
	// Env is set before an agent starts.
	Env map[string]string
	// Store, if set, stands in for Conversations.
	Store ports.Conversations
}

func newCoreFakes() CoreFakes {
	return CoreFakes{&fake.Conversations{}, &fake.Prompts{}, &fake.Preferences{}, &fake.Config{}, &fake.Log{}, &fake.Clock{}, map[string]string{}, nil}
}

var fakeCore = wire.NewSet(
	wire.FieldsOf(new(*Fakes), "CoreFakes"),
	wire.FieldsOf(new(CoreFakes), "Prompts", "Preferences", "Config", "Log", "Clock"),
	wire.Bind(new(ports.Prompts), new(*fake.Prompts)),
	wire.Bind(new(ports.Preferences), new(*fake.Preferences)),
	wire.Bind(new(ports.Config), new(*fake.Config)),
	wire.Bind(new(ports.Log), new(*fake.Log)),
	wire.Bind(new(ports.Clock), new(*fake.Clock)),
	fakeEnv, fakeStore,
)

func fakeStore(fakes CoreFakes) ports.Conversations {
	if fakes.Store != nil {
		return fakes.Store
	}
	return fakes.Conversations
}

func fakeEnv(fakes CoreFakes) ports.Env {
	return func(name string) (string, bool) {
		value, set := fakes.Env[name]
		return value, set
	}
}

type coreExtensions []ports.Extension

func newCoreExtensions(launch ports.Launch, files ports.Files, clock ports.Clock, consent *permissions.Permissions) coreExtensions {
	return coreExtensions{prompt.New(launch, files, clock), textcall.New(), consent.Extension()}
}
