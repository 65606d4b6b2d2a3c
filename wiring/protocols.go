package wiring

import (
	"github.com/google/wire"

	"mirror/adapters/fake"
	"mirror/ports"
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
