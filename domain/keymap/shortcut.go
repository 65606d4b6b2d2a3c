package keymap

import (
	"fmt"
	"slices"
)

// ParseShortcut reads an extension's keys, which are spelt as in keybindings.json.
// It keeps back those without which mirror could not be used or left.
func ParseShortcut(names []string) (Sequence, error) {
	sequence, err := parseSequence(names)
	if err == nil && slices.Contains([]string{"esc", "enter", "ctrl+c"}, sequence[0]) {
		return nil, fmt.Errorf("%s is reserved", sequence[:1])
	}
	return sequence, err
}

// with returns the keys in the order in which they win: the user's own, the
// shortcuts, and the defaults.
func (k Keymap) with(shortcuts Keymap) Keymap {
	if len(shortcuts) == 0 {
		return k
	}
	var own Keymap
	defaults := Default()
	for _, binding := range k {
		binding.Keys = slices.DeleteFunc(slices.Clone(binding.Keys), func(sequence Sequence) bool {
			action, whole, _ := defaults.find(sequence)
			return whole && action == binding.Action
		})
		own = append(own, binding)
	}
	return slices.Concat(own, shortcuts, k)
}
