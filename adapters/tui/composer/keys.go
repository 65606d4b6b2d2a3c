package composer

import (
	"strings"
	"unicode"
)

// Outcome is what became of a key.
type Outcome int

// The outcomes.
const (
	// Ignored means that the key is not an editing key.
	Ignored Outcome = iota
	Handled
	// PastTop and PastBottom mean that Up or Down had no row to go to.
	PastTop
	PastBottom
)

// Press applies an editing key, given as a keystroke such as "ctrl+a". Keys that
// the user can rebind have methods of their own.
func (c *Composer) Press(key string) Outcome {
	text, caret := c.draft.text, c.draft.caret
	switch key {
	case "up", "ctrl+p":
		return c.climb(-1, PastTop)
	case "down", "ctrl+n":
		return c.climb(1, PastBottom)
	case "left", "ctrl+b":
		c.move(c.previous(caret))
	case "right", "ctrl+f":
		c.move(c.next(caret))
	case "alt+b", "alt+left", "ctrl+left":
		c.move(c.wordBack(isAlphanumeric))
	case "alt+f", "alt+right", "ctrl+right":
		c.move(c.wordForward())
	case "home", "ctrl+a":
		c.move(text.lineStart(caret))
	case "end", "ctrl+e":
		c.move(text.lineEnd(caret))
	case "ctrl+home", "alt+<":
		c.move(0)
	case "ctrl+end", "alt+>":
		c.move(text.len())
	case "backspace", "shift+backspace", "ctrl+h":
		c.replace(c.previous(caret), caret, nil, erasing)
	case "delete", "ctrl+d":
		c.replace(caret, c.next(caret), nil, erasing)
	case "ctrl+w":
		c.kill(c.wordBack(func(r rune) bool { return !unicode.IsSpace(r) }), caret)
	case "alt+backspace", "ctrl+backspace":
		c.kill(c.wordBack(isAlphanumeric), caret)
	case "alt+d", "alt+delete", "ctrl+delete":
		c.kill(caret, c.wordForward())
	case "ctrl+u":
		c.kill(min(text.lineStart(caret), c.previous(caret)), caret)
	case "ctrl+k":
		c.kill(caret, max(text.lineEnd(caret), c.next(caret)))
	case "alt+y", "ctrl+y":
		c.replace(caret, caret, c.killed, other)
	case "ctrl+_":
		c.Undo()
	default:
		return Ignored
	}
	return Handled
}

func (c *Composer) move(to int) { c.draft.caret, c.last = to, other }

// kill removes text for a later yank. Kills in a row come back as one.
func (c *Composer) kill(from, to int) {
	if from == to {
		return
	}
	switch cut := c.draft.text.cut(from, to); {
	case c.last != killing:
		c.killed = cut
	case from < c.draft.caret:
		c.killed = join(cut, c.killed)
	default:
		c.killed = join(c.killed, cut)
	}
	c.remember(other)
	c.last = killing
	c.replace(from, to, nil, killing)
}

func isAlphanumeric(r rune) bool {
	return unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) || r >= firstMarker
}

func (c *Composer) wordBack(inside func(rune) bool) int {
	before := c.before()
	rest := strings.TrimRightFunc(strings.TrimRightFunc(before, func(r rune) bool { return !inside(r) }), inside)
	return c.previous(c.draft.caret - len(before) + len(rest) + 1)
}

func (c *Composer) wordForward() int {
	after := c.after()
	rest := strings.TrimLeftFunc(strings.TrimLeftFunc(after, func(r rune) bool { return !isAlphanumeric(r) }), isAlphanumeric)
	if after == "" {
		return c.draft.caret
	}
	return c.next(c.draft.caret + len(after) - len(rest) - 1)
}

// climb moves one row up or down, keeping to the column where the climb began.
func (c *Composer) climb(direction int, edge Outcome) Outcome {
	rows, at := c.rowsAround(1)
	if c.last != climbing {
		c.column = c.columnOf(rows[at], c.draft.caret)
	}
	if at+direction < 0 || at+direction >= len(rows) {
		return edge
	}
	row := rows[at+direction]
	c.draft.caret, c.last = row.start, climbing
	column := 0
	for cell := range c.cells(row) {
		// The end of a wrapped row is the start of the next.
		if column += cell.width; column > c.column || cell.end == row.end() && row.wrapped {
			break
		}
		c.draft.caret = cell.end
	}
	return Handled
}
