// Package markdown renders Markdown while it streams.
//
// A printed line cannot be taken back, so the block structure is read a line at a
// time, and each line is rendered once, from what came before it. Glamour styles
// the text inside a line and Chroma the code. Line breaks stay where they were written.
package markdown

import (
	"slices"
	"strings"

	"mirror/adapters/tui/rows"
	"mirror/adapters/tui/theme"
)

// Options are how a text is to look.
type Options struct {
	Width int
	Theme theme.Theme
	// Dir is what relative paths are links into.
	Dir string
	// Aside sets prose apart from the conversation: muted, behind a bar.
	Aside bool
}

// Stream renders one text. Each method takes all of the text so far, sanitised,
// and the lines do not depend on how it grew.
type Stream struct {
	*styler
	at       int // the text before this is rendered
	searched int // the text between at and this has no newline
	skipTo   int // lines that start before this are read but not styled
	started  bool
	gap      bool // a blank line is due before the next one
	live     bool // the text is cut short, so open emphasis is as good as closed

	containers []container
	fence      fence
	table      table
	prose      prose
	out        []rows.Line
}

// New returns a stream at the start of a text.
func New(options Options) *Stream {
	return &Stream{styler: &styler{Options: options}}
}

// Render returns the lines of a whole text. With a limit, it may leave out all but that many at the end.
func Render(text string, options Options, limit int) []rows.Line {
	s := New(options)
	s.Skip(text, limit)
	return s.Finish(text)
}

// Skip spares the work on all but the last limit lines of text. Zero skips nothing.
func (s *Stream) Skip(text string, limit int) {
	if limit <= 0 {
		return
	}
	// The margin covers lines that are not finished yet, and lets a comment be seen from its start.
	const margin = 100
	for limit += margin; limit > 0 && text != ""; {
		start := max(strings.LastIndexByte(text, '\n'), 0)
		if strings.Trim(text[start:], " \t\n>") != "" {
			limit--
		}
		text = text[:start]
	}
	s.skipTo = len(text)
}

// Advance returns the lines that more text can no longer change.
func (s *Stream) Advance(text string) []rows.Line {
	for s.next(text) {
	}
	return s.take()
}

// Finish returns all the lines that remain.
func (s *Stream) Finish(text string) []rows.Line {
	for s.next(text) {
	}
	if s.at < len(text) {
		s.line(text[s.at:], false)
		s.at = len(text)
	}
	s.endProse()
	s.endTable()
	if !s.live {
		s.endFence()
	}
	return s.take()
}

// Tail returns the last rows, up to height, of what Advance has held back.
func (s *Stream) Tail(text string, height int) []string {
	peek := *s
	peek.live = true
	peek.containers, peek.table.rows = slices.Clone(s.containers), slices.Clip(s.table.rows)
	if screenful := max(height*s.Width*4, maxHighlighted*2); s.InCode() && len(text)-s.at > screenful {
		text = strings.ToValidUTF8(text[len(text)-screenful:], "")
		peek.at, peek.searched, peek.fence.margin = 0, 0, ""
	}
	var tail []string
	for _, line := range peek.Finish(text) {
		if line.Soft {
			tail = append(tail, rows.Break(line.Text, s.Width)...)
		} else {
			tail = append(tail, line.Text)
		}
	}
	return tail[max(len(tail)-height, 0):]
}

// InCode reports whether a code block is open, which other lines must not split.
func (s *Stream) InCode() bool { return s.fence.marker != "" }

// next renders a line, or a piece of a long one, if there is one yet.
func (s *Stream) next(text string) bool {
	from := max(s.at, s.searched)
	end := strings.IndexByte(text[from:], '\n')
	s.searched = from + end
	if end < 0 {
		s.searched = len(text)
	}
	line := text[s.at:s.searched]
	if !s.InCode() {
		if cut := cutPoint(line); cut > 0 {
			s.line(line[:cut], true)
			s.at += cut
			return true
		}
	}
	if end < 0 {
		return false
	}
	s.line(line, false)
	s.at = s.searched + 1
	return true
}

func (s *Stream) skipping() bool { return s.at < s.skipTo }

func (s *Stream) emit(line rows.Line) {
	if !s.skipping() {
		if s.gap && s.started {
			s.out = append(s.out, rows.Line{Text: s.blank()})
		}
		s.out = append(s.out, line)
	}
	s.started, s.gap = true, false
}

func (s *Stream) take() []rows.Line {
	out := s.out
	s.out = nil
	return out
}
