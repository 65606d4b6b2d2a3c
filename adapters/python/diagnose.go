package python

import (
	"context"
	"errors"
	"fmt"

	"mirror/ports"
)

// Diagnose looks for the Python that extensions would run on.
func (h *Hosts) Diagnose(ctx context.Context) ports.Finding {
	const topic = "Python"
	found, err := h.installed(ctx)
	switch {
	case errors.Is(err, errNoPython) && onPath("uv"):
		return ports.Finding{Topic: topic, Text: "uv will supply it to extensions"}
	case err != nil:
		return ports.Finding{Topic: topic, Level: ports.Warning, Text: "extensions cannot run: " + err.Error()}
	}
	return ports.Finding{Topic: topic, Text: fmt.Sprintf("%d.%d at %s", found.Version[0], found.Version[1], found.Executable)}
}
