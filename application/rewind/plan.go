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
	// lost is the content that the path had before the agent's changes, and gained those that they gave it.
	lost   string
	gained []string
}

// What a step's note says.
const (
	noteCommand = "? changed while a command ran"
	noteUser    = "? yours, or not made by a command"
	noteMerged  = "keeps later edits"
	noteMoved   = "? moved or copied from a file that is left alone"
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
		if len(changes) == 0 {
			continue
		}
		// A file that the user edited in place has not been moved.
		if first := changes[0]; first.Before.Stamp.Size > 0 && (s.selected || first.Before.Stamp.Inode != first.After.Stamp.Inode) {
			s.lost = first.Before.State.Hash
		}
		s.gained = gains(all[path])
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
		if s.selected && s.want != all[path][0].Before.State {
			s.note = map[bool]string{false: noteMerged, true: noteCommand + "; " + noteMerged}[s.note != ""]
		}
		if s.obstacle != "" || s.want != s.now.State {
			steps = append(steps, s)
		}
	}
	keepStranded(steps)
	return steps
}

// gains lists the contents that a path got, less those that it has gone back from, as by a restore.
func gains(changes []undo.Change) (hashes []string) {
	for _, c := range changes {
		if at := slices.Index(hashes, c.After.State.Hash); at >= 0 {
			hashes = hashes[:at]
		}
		hashes = append(hashes, c.After.State.Hash)
	}
	return hashes
}

// keepStranded deselects each moved file that cannot go back, as this may be its only copy.
func keepStranded(steps []step) {
	for again := true; again; {
		again = false
		stranded := lostBy(steps, func(i int) bool { return !steps[i].selected })
		for i, s := range steps {
			if s.selected && s.gainedAny(stranded) {
				steps[i].selected, steps[i].note, again = false, noteMoved, true
			}
		}
	}
}

// lostBy returns the contents that some of the steps were to bring back.
func lostBy(steps []step, among func(i int) bool) map[string]bool {
	contents := map[string]bool{}
	for i, s := range steps {
		if s.lost != "" && among(i) {
			contents[s.lost] = true
		}
	}
	return contents
}

func (s *step) gainedAny(contents map[string]bool) bool {
	return hasContent(s.now.State) && slices.ContainsFunc(s.gained, func(hash string) bool { return contents[hash] })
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
