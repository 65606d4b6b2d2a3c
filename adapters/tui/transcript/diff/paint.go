package diff

import (
	"github.com/charmbracelet/x/ansi"

	"mirror/adapters/tui/theme"
)

// part draws the bytes of a line from one offset up to another.
type part func(from, to int) string

func inStyle(text string, style theme.Style) part {
	return func(from, to int) string { return style.Render(text[from:to]) }
}

func asPainted(text, painted string) part {
	return func(from, to int) string {
		if painted == text || from == to {
			return text[from:to]
		}
		if to-from == len(text) {
			return painted
		}
		return ansi.Cut(painted, ansi.StringWidth(text[:from]), ansi.StringWidth(text[:to]))
	}
}

func (d *Diff) paint(text string, th theme.Theme) string {
	if d.Paint == nil {
		return text
	}
	if d.painted == nil || d.theme != th {
		d.painted, d.theme = map[string]string{}, th
	}
	if _, found := d.painted[text]; !found {
		d.painted[text] = d.Paint(text, &th)
	}
	return d.painted[text]
}
