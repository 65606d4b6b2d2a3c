package markdown

import (
	"strings"
	"unicode/utf8"

	"mirror/adapters/tui/rows"
	"mirror/adapters/tui/theme"
)

const (
	// A line longer than minPiece is rendered in pieces, cut outside its markup
	// unless that would make one longer than maxPiece.
	minPiece = 512
	maxPiece = minPiece << 3
)

// prose is the text of a paragraph or heading that has not been released.
type prose struct {
	style theme.Style
	// held is source that waits for the next line, which may close its markup or make it a table's head.
	held string
	// unfinished says that a long line goes on, from the styled row in last.
	unfinished bool
	last       string
}

func (s *Stream) startProse(text string, style theme.Style, more bool) {
	s.prose = prose{style: style}
	if s.Aside {
		s.prose.style = style.With(s.Theme.Muted)
	}
	if !more && style == "" && len(text) < maxPiece {
		if open, _ := scanMarkup(text); open != "" || strings.Contains(text, "|") {
			s.prose.held = text
			return
		}
	}
	s.addProse(text, more)
}

// continueBlock reports whether a line of plain text belongs to the table or the held prose before it.
func (s *Stream) continueBlock(body string, more bool) bool {
	held := s.prose.held
	switch {
	case more:
		return false
	case s.table.align != nil && strings.Contains(body, "|"):
		s.addRow(body)
	case held == "":
		return false
	case s.startTable(held, body):
		s.prose = prose{}
	default:
		if open, _ := scanMarkup(held); open == "" || strings.Contains(body, "|") || len(held) > minPiece {
			return false
		}
		s.startProse(held+"\n"+body, "", false)
	}
	return true
}

func (s *Stream) addProse(text string, more bool) {
	p := &s.prose
	body := strings.TrimSpace(text)
	styled := p.last
	if body != "" && !s.skipping() {
		if text[0] == ' ' {
			styled += " "
		}
		if s.live && !more {
			body = closeMarkup(body)
		}
		styled += s.inline(body, p.style)
	}
	wrapped := rows.Wrap(styled, s.room(), "", "")
	p.held, p.last, p.unfinished = "", "", more
	if more {
		p.last, wrapped = wrapped[len(wrapped)-1], wrapped[:len(wrapped)-1]
	}
	for _, row := range wrapped {
		s.put(row)
	}
}

func (s *Stream) endProse() {
	if s.prose.held != "" || s.prose.unfinished {
		s.addProse(s.prose.held, false)
	}
}

func (s *Stream) headingStyle(level int) theme.Style {
	switch {
	case s.Aside || level > 2:
		return s.Theme.Strong
	case level == 1:
		return s.Theme.Heading.With("4")
	}
	return s.Theme.Heading
}

// cutPoint returns the length of the first piece of a long line, or zero. More
// text on the line never changes a length that it has returned.
func cutPoint(line string) int {
	for size := minPiece; size < len(line); size *= 2 {
		window := line[:size]
		if _, gap := scanMarkup(window); gap > size/2 && !strings.Contains(window, "|") && !strings.HasPrefix(window, codeIndent) {
			return gap
		}
		if size == maxPiece {
			if gap := len(strings.TrimRight(window[:strings.LastIndexByte(window, ' ')+1], " ")); gap > size/2 {
				return gap
			}
			for !utf8.RuneStart(line[size]) {
				size--
			}
			return size
		}
	}
	return 0
}

// scanMarkup estimates the markup that is open at the end of text, as what would
// close it, and finds the last space outside all markup.
func scanMarkup(text string) (open string, gap int) {
	const deepest = 8
	for at := 0; at < len(text); at++ {
		c := text[at]
		inCode := strings.HasPrefix(open, "`")
		switch {
		case c == ' ' && open == "" && at > 0 && text[at-1] != ' ':
			gap = at
		case c == '`' || !inCode && (c == '*' || c == '~'):
			run := text[at : at+countPrefix(text[at:], text[at:at+1])]
			startsWord := at == 0 || strings.IndexByte(" \n(*", text[at-1]) >= 0
			at += len(run) - 1
			if rest, closes := strings.CutPrefix(open, run); closes {
				open = rest
			} else if !inCode && len(open) < deepest && (c == '`' || run != "~" && startsWord && countPrefix(text[at+1:], " ./") == 0) {
				open = run + open
			}
		case inCode:
		case c == '\\':
			at++
		case c == '[' && len(open) < deepest:
			open = "]" + open
		case c == ']':
			open = strings.TrimPrefix(open, "]")
		}
	}
	return open, gap
}

// closeMarkup styles the end of a growing line the way that it will most likely turn out.
func closeMarkup(text string) string {
	if open, _ := scanMarkup(text); open == "" {
		return text
	}
	text = strings.TrimRight(text, "*`~ ")
	open, _ := scanMarkup(text)
	return text + strings.ReplaceAll(open, "]", "")
}
