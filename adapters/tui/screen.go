package tui

import (
	"cmp"
	"slices"
	"time"

	"mirror/adapters/tui/rows"
	"mirror/adapters/tui/terminal"
	"mirror/adapters/tui/theme"
	"mirror/adapters/tui/transcript"
	"mirror/ports"
)

// resizePause is how long the size must hold still before anything is painted.
const resizePause = 80 * time.Millisecond

// repaint is how much of the transcript the next frame draws again.
type repaint int

const (
	repaintNothing repaint = iota
	// repaintVisible replaces what is wholly on the screen, and leaves the rest alone.
	repaintVisible
	repaintAll
	// repaintClean erases the scrollback first.
	repaintClean
)

// screen is what all workspaces share: the size, the look, and the output that
// waits for the next frame.
type screen struct {
	options    Options
	size       terminal.Size
	appearance ports.Appearance
	dark       bool
	theme      theme.Theme
	view       ports.View

	// nextSize takes effect at resizeAt, if that is set.
	nextSize terminal.Size
	resizeAt time.Time

	painted painted
	repaint repaint
	// print goes above the transcript's new lines, and control draws nothing.
	print   []string
	control string
	greeted bool
	title   string
	// away says that the window does not have the focus.
	away bool
}

func newScreen(size terminal.Size, options Options) screen {
	s := screen{options: options, size: size, dark: true, view: ports.CompactView}
	s.restyle()
	return s
}

func (s *screen) restyle() {
	_, noColor := s.options.Env("NO_COLOR")
	plain := isPlain(s.options.Env)
	appearance := s.appearance
	appearance.NoColor = appearance.NoColor || noColor || plain || !s.greeted
	s.theme = theme.New(appearance, s.dark)
}

func (s *screen) look(w *workspace) transcript.Look {
	return transcript.Look{Width: s.size.Width, Theme: s.theme, View: s.view, Reasoning: s.appearance.VisibleReasoning, Dir: w.status.Dir}
}

func (s *screen) setAppearance(appearance ports.Appearance, w *workspace) {
	before := s.look(w)
	s.appearance = appearance
	s.restyle()
	if s.look(w) == before {
		return
	}
	if w.status.Ready {
		s.redraw()
	} else {
		s.carryOn(w)
	}
}

func (s *screen) setBackground(dark bool, w *workspace) {
	before := s.theme
	s.dark = dark
	if s.restyle(); s.theme == before {
		return
	}
	if w.spoken {
		s.repaint = max(s.repaint, repaintVisible)
	} else {
		s.carryOn(w)
	}
}

// setView takes the next view if none is named.
func (s *screen) setView(view ports.View) {
	views := []ports.View{ports.FullView, ports.CompactView, ports.ExtraCompactView}
	s.view = cmp.Or(view, views[(slices.Index(views, s.view)+1)%len(views)])
	s.redraw()
}

// carryOn changes the look of what is yet to come. It spares what the shell had
// on the screen, which a repaint would erase.
func (s *screen) carryOn(w *workspace) {
	s.print = append(s.print, texts(w.transcript.Finished())...)
	w.transcript.Redraw(s.look(w), 1)
	w.tail.fresh = false
}

func (s *screen) redraw() {
	s.repaint = max(s.repaint, repaintAll)
	if s.appearance.FlushScrollback {
		s.clear()
	}
}

func (s *screen) clear() { s.repaint = repaintClean }

// open shows a new or resumed conversation below what is on the screen.
func (s *screen) open(w *workspace, event ports.Opened) {
	s.print = append(s.print, texts(w.transcript.Finished())...)
	var preface []rows.Line // what was said while mirror started, and is on the screen already
	switch {
	case !w.opened:
		preface = w.transcript.Redraw(s.look(w), 0)
	case s.appearance.FlushScrollback:
		s.clear()
	default:
		s.print = append(s.print, s.banner(w)...)
	}
	w.open(event)
	lines := w.transcript.Redraw(s.look(w), s.appearance.ScrollbackLimit)
	if len(lines) >= len(preface) && slices.Equal(lines[:len(preface)], preface) {
		lines = lines[len(preface):]
	}
	s.print = append(s.print, texts(lines)...)
}

func (s *screen) resize(size terminal.Size, now time.Time) {
	if size != s.size || !s.resizeAt.IsZero() {
		s.nextSize, s.resizeAt = size, now.Add(resizePause)
	}
}

// settle takes a new size once it has held still. A new height repaints only the live area.
func (s *screen) settle(w *workspace, now time.Time) {
	if s.resizeAt.IsZero() || now.Before(s.resizeAt) {
		return
	}
	rewrap := s.nextSize.Width != s.size.Width
	s.size, s.resizeAt = s.nextSize, time.Time{}
	switch {
	case !rewrap:
	case !w.spoken || isPlain(s.options.Env):
		s.carryOn(w)
	case s.appearance.FlushScrollback:
		s.clear()
	default:
		s.repaint = max(s.repaint, repaintVisible)
	}
}

func texts(lines []rows.Line) []string {
	all := make([]string, len(lines))
	for i, line := range lines {
		all[i] = line.Text
	}
	return all
}
