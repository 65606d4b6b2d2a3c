//go:build unix

package rewind

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// modelFile has a line for the agent and one for the user. The zero value is no file.
type modelFile struct {
	agent, user int
	executable  bool
}

func (f modelFile) text() string { return fmt.Sprintf("agent %d\n-\nuser %d\n", f.agent, f.user) }

// model is what the tree should be, and what the agent did to it after each prompt.
type model struct {
	*rig
	random *rand.Rand
	files  map[string]modelFile
	edits  map[string][]modelEdit
	turn   int
	serial int
}

type modelEdit struct {
	turn          int
	before, after modelFile
	// watched says that a file tool has had a part, and passed are the states seen on the way since then.
	watched bool
	passed  []modelFile
}

func (m *model) name(but string) string {
	for {
		if name := []string{"a", "b", "c d", "-e", "d/f", "d/g\n", "d/e/h"}[m.random.IntN(7)]; name != but {
			return name
		}
	}
}

func (m *model) save(name string, f modelFile) {
	path := filepath.Join(m.dir, name)
	must(m.t, os.WriteFile(path, []byte(f.text()), 0o600))
	must(m.t, os.Chmod(path, map[bool]fs.FileMode{false: 0o644, true: 0o755}[f.executable]))
}

func (m *model) userSaves(name string) {
	f := m.files[name]
	m.serial++
	f.user = m.serial
	m.files[name] = f
	m.save(name, f)
}

func (m *model) note(name string, f modelFile, byTool bool) {
	edits := m.edits[name]
	if last := len(edits) - 1; last >= 0 && edits[last].turn == m.turn && edits[last].after == m.files[name] {
		e := &edits[last]
		if e.watched = e.watched || byTool; e.watched {
			e.passed = append(e.passed, e.after)
		}
		e.after = f
	} else {
		m.edits[name] = append(edits, modelEdit{turn: m.turn, before: m.files[name], after: f, watched: byTool})
	}
	m.files[name] = f
}

// agentActs leaves the reserved file to file tools: where the user saves a file
// after a command has changed it, their parts cannot be told apart.
func (m *model) agentActs(reserved string) {
	name := m.name(reserved)
	f, path := m.files[name], filepath.Join(m.dir, name)
	m.serial++
	choice := m.random.IntN(5)
	switch {
	case choice == 0:
		name = m.name("")
		f = m.files[name]
		f.agent = m.serial
		m.write(name, f.text())
	case choice == 1 || f == modelFile{}:
		f.agent = m.serial
		m.command(func() { m.save(name, f) })
	case choice == 2:
		f.executable = !f.executable
		m.command(func() { m.save(name, f) })
	case choice == 3:
		f = modelFile{}
		m.command(func() { must(m.t, os.Remove(path)) })
	default:
		to := m.name(reserved)
		if to == name {
			return
		}
		m.command(func() { must(m.t, os.Rename(path, filepath.Join(m.dir, to))) })
		m.note(to, f, false)
		f = modelFile{}
	}
	m.note(name, f, choice == 0)
}

// without returns a file less the agent's edits since a prompt, or as it is if they conflict.
// It also returns the file that the edits began with, if they conflict or change anything.
func (m *model) without(name string, since int) (f, first modelFile) {
	var edits []modelEdit
	for _, e := range m.edits[name] {
		if last := len(edits) - 1; last >= 0 && edits[last].after == e.before {
			edits[last].after = e.after
		} else if e.turn >= since {
			edits = append(edits, e)
		}
	}
	f, none := m.files[name], modelFile{}
	if edits = slices.DeleteFunc(edits, func(e modelEdit) bool { return e.before == e.after }); len(edits) > 0 {
		first = edits[0].before
	}
	for _, e := range slices.Backward(edits) {
		switch {
		case f == e.before:
		case f == e.after:
			f = e.before
		case f == none, e.before == none, e.after == none,
			!takeBack(&f.agent, e.before.agent, e.after.agent), !takeBack(&f.user, e.before.user, e.after.user):
			return m.files[name], first
		case f.executable == e.after.executable:
			f.executable = e.before.executable
		}
	}
	if f == m.files[name] {
		return f, none
	}
	return f, first
}

// rewound is the tree less the agent's edits. A file that cannot go back to its old name stays.
func (m *model) rewound(since int) map[string]modelFile {
	want, first := maps.Clone(m.files), map[string]modelFile{}
	for name := range want {
		want[name], first[name] = m.without(name, since)
	}
	for range want {
		for from, to := range m.moves(since, first) {
			if want[from] == m.files[from] {
				for _, name := range to {
					want[name] = m.files[name]
				}
			}
		}
	}
	return want
}

// moves returns, by name, the paths that its first text went to.
func (m *model) moves(since int, first map[string]modelFile) map[string][]string {
	moves := map[string][]string{}
	for from, f := range first {
		for name, edits := range m.edits {
			if f != (modelFile{}) && m.files[name] != (modelFile{}) && slices.ContainsFunc(edits, func(e modelEdit) bool {
				return e.turn >= since && slices.ContainsFunc(append(e.passed, e.after), func(held modelFile) bool { return held.text() == f.text() })
			}) {
				moves[from] = append(moves[from], name)
			}
		}
	}
	return moves
}

func takeBack(line *int, before, after int) bool {
	if *line == after {
		*line = before
	}
	return *line == before || before == after
}

func (m *model) wantFiles(files map[string]modelFile) {
	m.t.Helper()
	want := tree{"d": "/", "d/e": "/"}
	for name, f := range files {
		if f != (modelFile{}) {
			want[name] = f.text() + map[bool]string{true: " 755"}[f.executable]
		}
	}
	m.wantTree(want)
}

func TestEveryRewindOfRandomWorkMatchesAModel(t *testing.T) {
	const turns = 4
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			m := &model{rig: newRig(t), random: rand.New(rand.NewPCG(seed, 0)), files: map[string]modelFile{}, edits: map[string][]modelEdit{}}
			m.sh("mkdir -p d/e")
			for m.turn = 1; m.turn <= turns; m.turn++ {
				for range m.random.IntN(4) {
					m.userSaves(m.name(""))
				}
				m.prompt()
				reserved := m.name("")
				for range exactWindows {
					if m.random.IntN(3) == 0 {
						m.userSaves(reserved)
					}
					m.agentActs(reserved)
				}
				m.end()
			}
			m.userSaves(m.name(""))
			for to := 1; to <= turns; to++ {
				want := m.rewound(to)

				m.rewind(to)
				m.wantFiles(want)

				if !maps.Equal(want, m.files) {
					m.run(m.recorder.restore, m.lastCheckpoint())
				}
				m.wantFiles(m.files)
			}
		})
	}
}
