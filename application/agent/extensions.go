package agent

import (
	"slices"

	"mirror/ports"
)

// Extensions lists all that the agent has, on or off. The reference is made from them.
func (a *Agent) Extensions() []ports.Extension { return slices.Clone(a.parts.Extensions) }
