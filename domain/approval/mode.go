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

// ParseSafety reads a mode by the names of /safety, where "auto" is Guarded.
func ParseSafety(name string) (Mode, error) {
	if mode, found := map[string]Mode{"ask": Manual, "auto": Guarded, "full-access": Auto}[plainName(name)]; found {
		return mode, nil
	}
	mode, err := ParseMode(name)
	if err != nil {
		err = fmt.Errorf("unknown safety mode %q: use read_only, ask, auto or full_access", name)
	}
	return mode, err
}

func plainName(name string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "_", "-")
}

// Sandboxed reports whether the mode itself confines commands.
func (m Mode) Sandboxed() bool { return m == ReadOnly || m == Guarded }

// Label is the mode's name on screen.
func (m Mode) Label() string {
	if m == Manual {
		return "manual"
	}
	return string(m)
}

// Summary says in a line what the mode allows.
func (m Mode) Summary() string {
	switch m {
	case ReadOnly:
		return "Read and run sandboxed commands; change nothing"
	case Guarded:
		return "Edit here and run sandboxed commands; ask for the rest"
	case Auto:
		return "Run everything without asking"
	default:
		return "Ask before commands, edits and anything outside this folder"
	}
}
