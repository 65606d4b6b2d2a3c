package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"mirror/adapters/tui/rows"
	"mirror/adapters/tui/theme"
	"mirror/domain/keymap"
	"mirror/domain/plaintext"
	"mirror/domain/worktree"
	"mirror/ports"
)

// tabs are the workspaces that the user can turn to.
type tabs []ports.Tab

func (t tabs) index(name string) int {
	return slices.IndexFunc(t, func(tab ports.Tab) bool { return tab.Workspace == name })
}

// setTabs lets go of the workspaces that have lost their tab, but not of their drafts.
func (m *model) setTabs(next tabs) {
	for _, old := range m.tabs {
		w := m.workspaces[old.Workspace]
		if w == nil || next.index(w.name) >= 0 {
			continue
		}
		if w == m.current {
			m.turnTo(next[0].Workspace)
		}
		m.current.keep(w.draft.Text())
		delete(m.workspaces, w.name)
	}
	m.tabs = next
}

// actOnTabs reports whether the action leads to a workspace. In a list, none does.
func (m *model) actOnTabs(action keymap.Action) bool {
	if d := m.current.questions.armed(); d != nil && isList(d.Question()) {
		return false
	}
	if action == keymap.OpenWorkspaces {
		m.current.invoke("workspaces", "")
		return true
	}
	index, found := action.Workspace(max(0, m.tabs.index(m.current.name)), len(m.tabs))
	if found {
		m.turnTo(m.tabs[index].Workspace)
	}
	return found
}

func (m *model) turnTo(name string) {
	w := m.workspace(name)
	if w == m.current {
		return
	}
	m.current.hidden, w.hidden, m.current = true, false, w
	w.send(ports.Visit{})
	w.glanced = ports.Glance{}
	m.screen.print = nil
	m.screen.setAppearance(w.appearance, w)
	m.screen.redraw()
	// A dialog that waited here has not been read yet, so it takes no key that is already on its way.
	if w.questions.typedAt = m.now(); w.questions.shown() != nil {
		w.questions.disarm()
	}
}

// row shows as many tabs around the current one as fit, or nothing if there is only one.
func (t tabs) row(current string, s *screen) []string {
	const (
		widestLabel = 20
		// more is the room for saying how many are out of sight at one end.
		more = 7
	)
	if len(t) < 2 {
		return nil
	}
	th, at, room := s.theme, max(0, t.index(current)), s.size.Width-1
	cells, total := make([]string, len(t)), 0
	for i, tab := range t {
		label := fmt.Sprintf("%d %s", i+1, ansi.Truncate(plaintext.Line(tab.Label), max(1, min(widestLabel, room-2*more-9)), th.Ellipsis))
		if i == at {
			label = th.Selected.Render("[" + label + "]")
		} else {
			label = th.Muted.Render(label)
		}
		cells[i] = "  " + label + " " + s.mark(tab.Mark)
		total += rows.Width(cells[i])
	}
	from, to := 0, len(t)
	for total > room && to-from > 1 {
		if from == 0 && to == len(t) {
			room -= 2 * more
		}
		if to-1-at >= at-from {
			to--
			total -= rows.Width(cells[to])
		} else {
			total -= rows.Width(cells[from])
			from++
		}
	}
	return []string{ansi.Truncate(t[:from].count(s)+strings.Join(cells[from:to], "")+t[to:].count(s), s.size.Width-1, "")}
}

// count stands for tabs that are out of sight, with the mark that most needs the user.
func (t tabs) count(s *screen) string {
	if len(t) == 0 {
		return ""
	}
	text := s.theme.Muted.Render(fmt.Sprintf("  +%d", len(t)))
	for _, mark := range []worktree.Mark{worktree.Waiting, worktree.Failed, worktree.Finished} {
		if slices.ContainsFunc(t, func(tab ports.Tab) bool { return tab.Mark == mark }) {
			return text + " " + s.mark(mark)
		}
	}
	return text
}

func (s *screen) mark(mark worktree.Mark) string {
	draw := func(style theme.Style, glyph, ascii string) string {
		if s.appearance.ASCII {
			glyph = ascii
		}
		return style.Render(glyph)
	}
	switch th := s.theme; mark {
	case worktree.Saved:
		return draw(th.Muted, "↻", "~")
	case worktree.Idle:
		return draw(th.Muted, "○", "o")
	case worktree.Working:
		return draw(th.Accent, "●", "*")
	case worktree.Waiting:
		return draw(th.Warning, "!", "!")
	case worktree.Finished:
		return draw(th.Success, "✓", "+")
	case worktree.Failed:
		return draw(th.Error, "×", "x")
	default:
		return draw(th.Muted, "·", ".")
	}
}
