package wiring

import (
	"github.com/google/wire"

	"mirror/adapters/fake"
	"mirror/adapters/provider"
	"mirror/adapters/provider/codex"
	"mirror/adapters/provider/link"
	"mirror/adapters/provider/ollama"
	"mirror/ports"
)

var realProtocols = wire.NewSet(
	link.DefaultLimits, link.NewTransport,
	provider.NewRouter, wire.Bind(new(ports.Provider), new(*provider.Router)),
	ollama.NewPuller, wire.Bind(new(ports.Puller), new(*ollama.Puller)),
	codex.OpenAI, codex.NewPlan, wire.Bind(new(ports.ChatGPT), new(*codex.Plan)),
)

// ProtocolFakes are the model servers.
type ProtocolFakes struct {
	Provider *fake.Provider
	ChatGPT  *fake.ChatGPT
}

func newProtocolFakes() ProtocolFakes { return ProtocolFakes{fake.NewProvider(), fake.NewChatGPT()} }

var fakeProtocols = wire.NewSet(
	wire.FieldsOf(new(*Fakes), "ProtocolFakes"),
	wire.FieldsOf(new(ProtocolFakes), "Provider", "ChatGPT"),
	wire.Bind(new(ports.Provider), new(*fake.Provider)),
	wire.Bind(new(ports.Puller), new(*fake.Provider)),
	wire.Bind(new(ports.ChatGPT), new(*fake.ChatGPT)),
)
