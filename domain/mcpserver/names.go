package mcpserver

import (
	"fmt"
	"strings"
)

const (
	// maxToolName is the tightest limit among providers.
	maxToolName   = 64
	maxServerName = 40
)

// CheckName refuses what cannot be a server's name.
func CheckName(name string) error {
	if name == "" || name != clean(name) || len(name) > maxServerName {
		return fmt.Errorf("a server's name has up to %d letters, digits, - and _", maxServerName)
	}
	return nil
}

// Qualify gives each of a server's tools or prompts a distinct name that every
// provider takes. A name that needs no change keeps it, whatever the others are.
func Qualify(server string, names []string) []string {
	prefix := "mcp__" + server + "__"
	claims := map[string]int{}
	for _, name := range names {
		claims[clean(name)]++
	}
	qualified := make([]string, len(names))
	for i, name := range names {
		cleaned := clean(name)
		if qualified[i] = prefix + cleaned; len(qualified[i]) > maxToolName || cleaned != name && claims[cleaned] > 1 {
			qualified[i] = fmt.Sprintf("%.*s_%.6s", maxToolName-7, qualified[i], digest(name))
		}
	}
	return qualified
}

func clean(name string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, name)
}
