package approval

import (
	"fmt"
	"strings"
)

// Mode is how much the agent may do unasked.
type Mode string

// The modes. Any other value counts as Manual.
const (
	ReadOnly Mode = "read-only"
	Manual   Mode = "approve"
	Guarded  Mode = "guarded"
	Auto     Mode = "auto"
)

// Modes lists the modes, the strictest first.
func Modes() []Mode { return []Mode{ReadOnly, Manual, Guarded, Auto} }

// ParseMode reads a mode by its name or its label.
func ParseMode(name string) (Mode, error) {
	for _, mode := range Modes() {
		if name := plainName(name); name == string(mode) || name == mode.Label() {
			return mode, nil
		}
	}
	return "", fmt.Errorf("unknown approval mode %q: use %s, %s, %s or %s", name, ReadOnly, Manual, Guarded, Auto)
}

func plainName(name string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "_", "-")
}

// Label is the mode's name on screen.
func (m Mode) Label() string {
	if m == Manual {
		return "manual"
	}
	return string(m)
}
