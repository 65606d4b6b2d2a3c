// Package approval decides which tool calls need the user's consent.
package approval

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Mode is how much the agent may do unasked.
type Mode string

// The modes.
const (
	Manual Mode = "approve"
	Auto   Mode = "auto"
)

// ParseMode reads a mode by its name or its label.
func ParseMode(name string) (Mode, error) {
	for _, mode := range []Mode{Manual, Auto} {
		if name := strings.ToLower(strings.TrimSpace(name)); name == string(mode) || name == mode.Label() {
			return mode, nil
		}
	}
	return "", fmt.Errorf("unknown approval mode %q: use %s or %s", name, Manual, Auto)
}

// Label is the mode's name on screen.
func (m Mode) Label() string {
	if m == Manual {
		return "manual"
	}
	return string(m)
}

// Effect is the most that a call can do.
type Effect string

// The effects. Any other value counts as Execute.
const (
	Read    Effect = "read"
	Write   Effect = "write"
	Execute Effect = "execute"
	// Network reads from a host of the model's choosing, and changes nothing here.
	Network Effect = "network"
)

// Action is what a call would do.
type Action struct {
	Effect Effect
	// Paths are the files and folders that it touches: absolute, symlinks resolved.
	Paths []string
	// Warning, if set, is a risk that only the user can accept, call by call and in every mode.
	Warning string
}

// Policy is the rights of a workspace.
type Policy struct {
	Mode Mode
	// Readable are the folders that may be read unasked: absolute, symlinks resolved.
	Readable []string
}

// Decision is the verdict on an action.
type Decision struct {
	Ask bool
	// Outside lists the action's paths that leave the workspace.
	Outside []string
}

// Decide is the one place where a call is let through or put to the user.
func (p Policy) Decide(action Action) Decision {
	if action.Warning != "" {
		return Decision{Ask: true}
	}
	if p.Mode == Auto {
		return Decision{}
	}
	var outside []string
	for _, path := range action.Paths {
		if !slices.ContainsFunc(p.Readable, func(dir string) bool { return Within(dir, path) }) {
			outside = append(outside, path)
		}
	}
	return Decision{Ask: action.Effect != Read || len(outside) > 0, Outside: outside}
}

// Within reports whether path is dir or lies below it.
func Within(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && relative != ".." && !strings.HasPrefix(relative, ".."+string(filepath.Separator))
}
