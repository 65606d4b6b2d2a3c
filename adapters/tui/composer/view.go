package composer

import (
	"slices"
	"strings"
)

// View is what the composer shows.
type View struct {
	// Rows are safe to print, and there is at least one.
	Rows []string
	// Row and Column are the caret's cell, from zero.
	Row, Column int
	// Above and Below report rows that are scrolled out of sight.
	Above, Below bool
	// Folded reports that a folded paste is in sight.
	Folded bool
}

// View wraps the draft to width, of which it needs 3 cells, and returns up to
// height rows with the caret among them. Up and Down move by these rows.
func (c *Composer) View(width, height int) View {
	c.width, height = max(width, 3), max(height, 1)
	rows, at := c.rowsAround(height)
	// Scroll only as far as it takes to show the caret and to fill the height.
	first := at
	for first > max(at-height+1, 0) && (rows[first].start > c.top || len(rows)-first < height) {
		first--
	}
	last := min(first+height, len(rows))
	c.top = rows[first].start

	view := View{Row: at - first, Column: c.columnOf(rows[at], c.draft.caret), Above: first > 0, Below: last < len(rows)}
	for _, row := range rows[first:last] {
		var text strings.Builder
		for cell := range c.cells(row) {
			text.WriteString(c.draw(cell))
			view.Folded = view.Folded || cell.attachment != nil && cell.attachment.image == nil
		}
		view.Rows = append(view.Rows, text.String())
	}
	return view
}

func (c *Composer) draw(cell cell) string {
	switch a := cell.attachment; {
	case a == nil || c.Decorate == nil:
		return cell.shown
	case a.image != nil:
		return c.Decorate(cell.shown, a.image.Path)
	}
	return c.Decorate(cell.shown, "")
}

// limit is the width for text. One more cell holds the caret or a space.
func (c *Composer) limit() int {
	if c.width == 0 {
		return 79
	}
	return c.width - 1
}

// rowsAround returns the caret's row, at the given index, among at least reach
// rows on each side if there are so many.
func (c *Composer) rowsAround(reach int) (rows []span, at int) {
	rows = c.wrap(c.partAt(c.draft.caret))
	for at+1 < len(rows) && rows[at+1].start <= c.draft.caret {
		at++
	}
	for at < reach && rows[0].start > 0 {
		above := c.wrap(c.partAt(rows[0].start - 1))
		rows, at = slices.Concat(above, rows), at+len(above)
	}
	for size := c.draft.text.len(); len(rows)-1-at < reach && rows[len(rows)-1].following() <= size; {
		rows = append(rows, c.wrap(c.partAt(rows[len(rows)-1].following()))...)
	}
	return rows, at
}

// wrap breaks a part into rows, after a space where it can.
func (c *Composer) wrap(part span) []span {
	var rows []span
	start, width := part.start, 0
	// word and wordWidth describe what follows the row's last space.
	word, wordWidth := start, 0
	breakAt := func(end, carried int) {
		rows = append(rows, span{start, part.text[start-part.start : end-part.start], true})
		start, word, width, wordWidth = end, end, carried, carried
	}
	at, limit := start, c.limit()
	for cell := range c.cells(part) {
		space := cell.shown == " "
		if !space && width+cell.width > limit && word > start {
			breakAt(word, wordWidth)
		}
		if !space && width+cell.width > limit && at > start {
			breakAt(at, 0)
		}
		at, width, wordWidth = cell.end, width+cell.width, wordWidth+cell.width
		if space {
			word, wordWidth = at, 0
		}
		if width > limit {
			breakAt(at, 0)
		}
	}
	if start < part.end() || !part.wrapped {
		rows = append(rows, span{start, part.text[start-part.start:], part.wrapped})
	}
	return rows
}

func (c *Composer) columnOf(row span, offset int) int {
	column := 0
	for cell := range c.cells(row) {
		if cell.end > offset {
			break
		}
		column += cell.width
	}
	return column
}
