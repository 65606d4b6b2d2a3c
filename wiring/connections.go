package wiring

import (
	"github.com/google/wire"

	"mirror/adapters/fake"
	"mirror/adapters/mcp"
	"mirror/application/connections"
	"mirror/ports"
)

var realConnections = wire.NewSet(mcp.New, wire.Bind(new(ports.MCP), new(*mcp.Client)))

// ConnectionFakes are the MCP servers within reach.
type ConnectionFakes struct{ MCP *fake.MCP }

func newConnectionFakes() ConnectionFakes { return ConnectionFakes{fake.NewMCP()} }

var fakeConnections = wire.NewSet(
	wire.FieldsOf(new(*Fakes), "ConnectionFakes"),
	wire.FieldsOf(new(ConnectionFakes), "MCP"),
	wire.Bind(new(ports.MCP), new(*fake.MCP)),
)

var connectionSet = wire.NewSet(connections.New, wire.Struct(new(connections.Ports), "*"))
