package conversation

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// ToolSpec is a tool as the model sees it.
type ToolSpec struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Parameters is a compact JSON Schema whose root is an object.
	Parameters json.RawMessage `json:"parameters"`
}

// Equal reports whether the two read the same to a model.
func (t ToolSpec) Equal(other ToolSpec) bool {
	return t.Name == other.Name && t.Description == other.Description && bytes.Equal(t.Parameters, other.Parameters)
}

// Section is a named part of the system prompt.
type Section struct {
	Name string `json:"name"`
	Text string `json:"text"`
	// Fact marks text that can change without the user changing a setting. Its
	// changes reach the model as notes, which leaves the prompt cache intact.
	Fact bool `json:"fact,omitzero"`
}

// Setup is the part of a request that comes before the messages. It is stored,
// so that a resumed conversation sends the same bytes as before.
type Setup struct {
	Sections []Section  `json:"sections"`
	Tools    []ToolSpec `json:"tools,omitempty"`
	// Keepers names the extension behind each tool that stays even while its source is away.
	Keepers map[string]string `json:"keepers,omitempty"`
}

// System is the whole system prompt.
func (s *Setup) System() string {
	texts := make([]string, len(s.Sections))
	for i, section := range s.Sections {
		texts[i] = section.Text
	}
	return strings.Join(texts, "\n\n")
}

// sameSettings reports whether the two differ in facts alone.
func (s *Setup) sameSettings(other *Setup) bool {
	fixed := func(setup *Setup) []Section {
		return slices.DeleteFunc(slices.Clone(setup.Sections), func(s Section) bool { return s.Fact })
	}
	return slices.Equal(fixed(s), fixed(other)) && slices.EqualFunc(s.Tools, other.Tools, ToolSpec.Equal)
}

// Update returns the entries that bring the model up to date with want: none,
// a note about the facts that changed, or a new setup.
func (h History) Update(want *Setup) []Entry {
	if h.setup == nil || h.stale || !h.setup.sameSettings(want) {
		return []Entry{{Setup: want}}
	}
	var changed []Section
	var texts []string
	for _, section := range want.Sections {
		if section.Fact && !slices.Contains(h.facts, section) {
			changed = append(changed, section)
			texts = append(texts, "This replaces any earlier \""+section.Name+"\":\n"+section.Text)
		}
	}
	for _, told := range h.facts {
		if !slices.ContainsFunc(want.Sections, func(s Section) bool { return s.Name == told.Name }) {
			changed = append(changed, Section{Name: told.Name, Fact: true})
			texts = append(texts, "\""+told.Name+"\" no longer applies.")
		}
	}
	if len(changed) == 0 {
		return nil
	}
	return []Entry{{Message: Note("<update>\n" + strings.Join(texts, "\n\n") + "\n</update>"), Facts: changed}}
}

// learn records what the model has been told. A fact with no text is withdrawn.
func (h *History) learn(sections []Section) {
	for _, section := range sections {
		h.facts = slices.DeleteFunc(slices.Clone(h.facts), func(s Section) bool { return s.Name == section.Name })
		if section.Fact && section.Text != "" {
			h.facts = append(h.facts, section)
		}
	}
}
