package wiring

import (
	"github.com/google/wire"

	"mirror/application/agent"
	"mirror/application/permissions"
)

var permissionSet = wire.NewSet(permissions.New, wire.Bind(new(agent.Consent), new(*permissions.Permissions)))
