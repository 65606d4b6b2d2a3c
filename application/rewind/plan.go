package rewind

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"mirror/domain/undo"
)

// step is what a restore would do to one path.
type step struct {
	path string
	now  undo.Entry
	want undo.State
	// note is what the user should know of it, and obstacle why it cannot be done.
	note, obstacle string
	selected       bool
}

// What a step's note says.
const (
	noteCommand = "? changed while a command ran"
	noteUser    = "? yours, or not made by a command"
	noteMerged  = "keeps later edits"
	noteEarlier = "? older than the checkpoint, but not in it"
)

var errConflict = errors.New("conflict: it has changed since, in a way that cannot be merged")

// byPath gathers the changes of journals, in order for each path.
func byPath(journals []undo.Journal) map[string][]undo.Change {
	changes := map[string][]undo.Change{}
	for _, journal := range journals {
		for _, c := range journal.Changes {
			changes[c.Path] = append(changes[c.Path], c)
		}
	}
	return changes
}

// agents returns the changes of a path in which the user had no known part.
func agents(changes []undo.Change) []undo.Change {
	return undo.Join(slices.DeleteFunc(slices.Clone(changes), func(c undo.Change) bool { return c.Author == undo.User }))
}

// planUndo returns the steps that take back the changes of journals, and no others.
func (v *vault) planUndo(journals []undo.Journal) []step {
	var steps []step
	all := byPath(journals)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		s := step{path: path, now: v.look(path, undo.Entry{}), selected: true}
		changes := agents(all[path])
		if len(changes) == 0 {
			changes, s.selected, s.note = undo.Join(all[path]), false, noteUser
		}
		s.want = s.now.State
		for _, c := range slices.Backward(changes) {
			if c.Author == undo.Command && s.selected {
				s.note = noteCommand
			}
			var err error
			if s.want, err = v.reverse(c, s.want); err != nil {
				s.obstacle, s.selected = err.Error(), false
				break
			}
		}
		if s.selected && s.want != changes[0].Before.State {
			s.note = map[bool]string{false: noteMerged, true: noteCommand + "; " + noteMerged}[s.note != ""]
		}
		if s.obstacle != "" || s.want != s.now.State {
			steps = append(steps, s)
		}
	}
	return steps
}

// reverse returns now without one change.
func (v *vault) reverse(c undo.Change, now undo.State) (undo.State, error) {
	before, after := c.Before.State, c.After.State
	if now == before {
		return now, nil
	}
	if err := copied(before, after, now); err != nil {
		return now, err
	}
	if now == after {
		return before, nil
	}
	if before.Kind != undo.File || after.Kind != undo.File || now.Kind != undo.File {
		return now, errConflict
	}
	if now.Perm == after.Perm {
		now.Perm = before.Perm
	}
	switch now.Hash {
	case before.Hash:
	case after.Hash:
		now.Hash = before.Hash
	default:
		if before.Hash == after.Hash {
			break
		}
		var texts []string
		for _, state := range []undo.State{after, before, now} {
			data, err := v.get(state.Hash)
			if err != nil {
				return now, err
			}
			texts = append(texts, string(data))
		}
		merged, clean := merge(texts[0], texts[1], texts[2])
		if !clean {
			return now, errConflict
		}
		now.Hash = v.put([]byte(merged))
	}
	return now, nil
}

// copied fails unless there is a copy of each state, so that no step is without a way back.
func copied(states ...undo.State) error {
	for _, state := range states {
		if state.Omitted != "" {
			return fmt.Errorf("no copy is kept, as %s", state.Omitted)
		}
	}
	return nil
}

// planReturn returns the steps that make paths as a checkpoint has them.
func (v *vault) planReturn(checkpoint undo.Journal) ([]step, error) {
	steps := map[string]step{}
	for _, saved := range checkpoint.Changes {
		now, err := v.snapshot(v.ctx, checkpoint.Root, saved.Path)
		if err != nil {
			return nil, err
		}
		err = v.differences(saved.Path, saved.Before, now.Entry, func(c undo.Change) {
			s := step{path: c.Path, now: c.After, want: c.Before.State, selected: true}
			s.now.Listing = ""
			if err := copied(s.want, s.now.State); err != nil {
				s.obstacle, s.selected = err.Error(), false
			} else if s.want.Kind == undo.Absent && c.After.Stamp.Changed < saved.During.From {
				s.note, s.selected = noteEarlier, false // it was ignored then
			}
			steps[c.Path] = s
		})
		if err != nil {
			return nil, err
		}
	}
	var ordered []step
	for _, path := range slices.Sorted(maps.Keys(steps)) {
		ordered = append(ordered, steps[path])
	}
	return ordered, nil
}
