package markdown

import (
	"slices"
	"strings"

	"mirror/adapters/tui/rows"
)

// fence is an open code block. Its lines have no margin, even inside a list, so that they copy clean.
type fence struct {
	marker string
	// margin is what the source has before each line.
	margin string
	highlighter
}

func fenceMarker(body string) string {
	if countPrefix(body, "`~") == 0 {
		return ""
	}
	size := countPrefix(body, body[:1])
	if size < 3 || strings.Contains(body[size:], body[:1]) {
		return ""
	}
	return body[:size]
}

func (s *Stream) startFence(lead, body string) {
	if slices.ContainsFunc(s.containers, func(c container) bool { return !c.shown && !c.quote }) {
		s.put("")
	}
	marker := fenceMarker(body)
	label := strings.TrimSpace(body[len(marker):])
	s.fence = fence{marker: marker, highlighter: highlighter{language: language(label)}}
	s.fence.margin = strings.Map(func(r rune) rune {
		if r == '>' || r == '\t' {
			return r
		}
		return ' '
	}, lead)
	s.edge(label)
}

// code reports whether the line belongs to the open block.
func (s *Stream) code(line string) bool {
	margin := s.fence.margin
	shared := 0
	for shared < min(len(line), len(margin)) && line[shared] == margin[shared] {
		shared++
	}
	if strings.Contains(margin[shared:], ">") {
		s.endFence()
		return false
	}
	line = line[shared:]
	body := strings.TrimSpace(line)
	onlyMarks := body != "" && strings.Trim(body, s.fence.marker[:1]) == "" && countPrefix(line, " ") < len(codeIndent)
	switch {
	case onlyMarks && len(body) >= len(s.fence.marker):
		s.endFence()
	case onlyMarks && s.live, s.skipping():
	default:
		s.emit(rows.Line{Text: s.fence.highlight(line, &s.Theme), Soft: true})
	}
	return true
}

func (s *Stream) endFence() {
	if s.InCode() {
		s.fence = fence{}
		s.edge("")
	}
}

// edge marks where code starts and ends, which must not rest on colour.
func (s *Stream) edge(label string) {
	text := strings.TrimSpace(strings.Repeat(s.Theme.Rule, 3) + " " + label)
	for _, row := range rows.Break(s.Theme.Muted.Render(text), s.Width) {
		s.emit(rows.Line{Text: row})
	}
}

// language reads labels such as "go", "Go title=x" and "python:app.py".
func language(label string) string {
	if end := strings.IndexAny(label, " \t:,{"); end >= 0 {
		label = label[:end]
	}
	return strings.ToLower(label)
}
