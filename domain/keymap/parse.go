package keymap

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mirror/domain/jsonfile"
)

type entry struct {
	Action struct {
		Type string `json:"type"`
	} `json:"action"`
	Keys [][]string `json:"keys"`
}

// Parse returns the default keys as changed by the content of keybindings.json.
// An entry replaces all keys of its action, and takes its keys from any default
// that has them. The error is a *jsonfile.Error.
func Parse(path string, data []byte) (Keymap, error) {
	var entries []entry
	if err := jsonfile.Decode(path, data, &entries); err != nil {
		return nil, err
	}
	var chosen Keymap
	for i, entry := range entries {
		binding, err := entry.binding(chosen)
		if err != nil {
			return nil, &jsonfile.Error{Path: path, Line: lineOfEntry(data, i), Reason: err.Error()}
		}
		chosen = slices.DeleteFunc(chosen, func(b Binding) bool { return b.Action == binding.Action })
		chosen = append(chosen, binding)
	}
	keymap := Default()
	chosen = slices.DeleteFunc(chosen, func(b Binding) bool { return slices.Contains(reserved(), b.Action) })
	for i, binding := range keymap {
		if own := slices.IndexFunc(chosen, func(b Binding) bool { return b.Action == binding.Action }); own >= 0 {
			keymap[i].Keys = chosen[own].Keys
		} else {
			keymap[i].Keys = slices.DeleteFunc(binding.Keys, func(s Sequence) bool { return chosen.rival(s, binding.Action) != "" })
		}
	}
	return keymap, nil
}

// reserved lists the actions of the file format that have nothing to act on.
// Their entries are checked and then left out.
func reserved() []Action {
	return []Action{"DetachRequested", "OpenWorkspaces", "CycleWorktreeRequested", "SelectWorktreeRequested"}
}

func (e entry) binding(earlier Keymap) (Binding, error) {
	known := reserved()
	for _, binding := range Default() {
		known = append(known, binding.Action)
	}
	at := slices.IndexFunc(known, func(a Action) bool { return strings.EqualFold(string(a), strings.TrimSpace(e.Action.Type)) })
	if at < 0 {
		return Binding{}, fmt.Errorf("%q is not an action type", e.Action.Type)
	}
	if e.Keys == nil {
		return Binding{}, errors.New(`"keys" is missing; use [] to unbind an action`)
	}
	binding := Binding{Action: known[at]}
	for _, names := range e.Keys {
		sequence, err := parseSequence(names)
		if err != nil {
			return Binding{}, err
		}
		if slices.Equal(sequence, Sequence{"esc"}) && binding.Action != Interrupt {
			return Binding{}, fmt.Errorf("escape by itself is only for %s", Interrupt)
		}
		if rival := earlier.rival(sequence, binding.Action); rival != "" {
			return Binding{}, fmt.Errorf("%s clashes with a key of %s", sequence, rival)
		}
		binding.Keys = append(binding.Keys, sequence)
	}
	return binding, nil
}

// rival returns another action whose keys cannot be told from sequence.
func (k Keymap) rival(sequence Sequence, own Action) Action {
	for _, binding := range k {
		clashes := func(other Sequence) bool { return other.startsWith(sequence) || sequence.startsWith(other) }
		if binding.Action != own && slices.ContainsFunc(binding.Keys, clashes) {
			return binding.Action
		}
	}
	return ""
}

// lineOfEntry finds an element of a JSON array that is known to be valid.
func lineOfEntry(data []byte, index int) int {
	var elements []json.RawMessage
	_ = jsonfile.Decode("", data, &elements)
	start, end := 0, 0
	for _, element := range elements[:index+1] {
		start = end + bytes.Index(data[end:], element)
		end = start + len(element)
	}
	return 1 + bytes.Count(data[:start], []byte("\n"))
}
