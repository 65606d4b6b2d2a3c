// Package diff draws unified diffs with line numbers and marks on the changed words.
package diff

import (
	"fmt"
	"strconv"
	"strings"

	"mirror/adapters/tui/rows"
	"mirror/adapters/tui/theme"
	"mirror/domain/plaintext"
)

// Diff is a parsed unified diff.
type Diff struct {
	// Added and Removed count lines.
	Added, Removed int
	// Paint, if set, colours the syntax of all lines but those that were removed.
	Paint func(line string, th *theme.Theme) string

	lines  []line
	digits int
	// painted holds what Paint has returned in one theme.
	painted map[string]string
	theme   theme.Theme
}

type line struct {
	sign   byte // '+', '-', ' ', or zero for a remark
	number int
	text   string
}

// Render draws all of a diff, with nothing hidden, in rows that fit the width.
func Render(unified string, width int, th theme.Theme) []string {
	d := Parse(unified)
	return d.Rows(0, d.Len(), width, th)
}

// Parse reads a diff. A line that it does not understand is kept as a remark.
func Parse(unified string) *Diff {
	d := &Diff{}
	var before, after cursor
	var names []int // the remarks that name files
	inFile := false
	for text := range strings.Lines(unified) {
		text = strings.TrimSuffix(text, "\n")
		inHunk := before.left > 0 || after.left > 0
		switch {
		case inHunk && strings.HasPrefix(text, "+"):
			d.Added++
			d.add(line{'+', after.next(), text[1:]})
		case inHunk && strings.HasPrefix(text, "-"):
			d.Removed++
			d.add(line{'-', before.next(), text[1:]})
		case inHunk && (text == "" || text[0] == ' '):
			before.next()
			d.add(line{' ', after.next(), strings.TrimPrefix(text, " ")})
		case strings.HasPrefix(text, "@@ ") && readRanges(text, &before, &after):
			if inFile {
				d.add(line{})
			}
			inFile = true
		case strings.HasPrefix(text, "--- "):
			names, inFile = append(names, len(d.lines)), false
			d.add(line{text: text[len("--- "):]})
		case strings.HasPrefix(text, "+++ ") && len(names) > 0 && names[len(names)-1] == len(d.lines)-1:
			if name := text[len("+++ "):]; name != "/dev/null" {
				d.lines[len(d.lines)-1].text = name
			}
		default:
			d.add(line{text: strings.TrimPrefix(text, `\ `)})
		}
	}
	if len(names) == 1 && names[0] == 0 && inFile {
		d.lines = d.lines[1:] // whoever shows the diff has named its one file
	}
	d.foldLineEndings()
	return d
}

func (d *Diff) add(l line) {
	d.lines = append(d.lines, l)
	d.digits = max(d.digits, len(strconv.Itoa(l.number)))
}

// foldLineEndings says once that every line ends in CRLF. Mixed endings stay on show.
func (d *Diff) foldLineEndings() {
	found := false
	for i, l := range d.lines {
		unended := i+1 < len(d.lines) && strings.HasPrefix(d.lines[i+1].text, "No newline") && d.lines[i+1].sign == 0
		if l.sign == 0 || unended {
			continue
		}
		if found = strings.HasSuffix(l.text, "\r"); !found {
			return
		}
	}
	if found {
		for i := range d.lines {
			d.lines[i].text = strings.TrimSuffix(d.lines[i].text, "\r")
		}
		d.add(line{text: "Lines end in CRLF"})
	}
}

// Len counts the lines that Rows can draw.
func (d *Diff) Len() int { return len(d.lines) }

// Rows draws the lines from one index up to another.
func (d *Diff) Rows(from, to, width int, th theme.Theme) []string {
	lines := d.lines[from:to]
	partners := pair(lines)
	hang := strings.Repeat(" ", d.digits+len(" + "))
	var out []string
	for i, l := range lines {
		text, lead := show(l.text), th.Muted.Render(fmt.Sprintf("%*d ", d.digits, l.number))
		switch l.sign {
		case '+':
			sign, plain := th.Added.Render("+ "), inStyle(text, th.Added)
			if d.Paint != nil && th.Keyword != "" {
				// The text no longer says by its colour that it is new, so the margin does.
				lead, sign, plain = "", th.AddedWord.Render(fmt.Sprintf("%*d +", d.digits, l.number))+" ", asPainted(text, d.paint(text, th))
			}
			text, lead = markWords(text, partners[i], plain, th.AddedWord), lead+sign
		case '-':
			text, lead = markWords(text, partners[i], inStyle(text, th.Removed), th.RemovedWord), lead+th.Removed.Render("- ")
		case ' ':
			text, lead = d.paint(text, th), lead+"  "
		default:
			if text == "" {
				text = th.Ellipsis
			}
			text, lead = th.Muted.Render(text), hang
		}
		if width < len(hang)+2 { // the sign matters more than the margin
			text = lead + text
		}
		out = append(out, rows.Hang(text, width, lead, hang)...)
	}
	return out
}

func show(text string) string { return strings.ReplaceAll(plaintext.Reveal(text), "\t", "    ") }

// cursor is the next line's number on one side of a hunk, and how many lines the hunk has left there.
type cursor struct{ number, left int }

func (c *cursor) next() int {
	c.number++
	c.left--
	return c.number - 1
}

func readRanges(header string, before, after *cursor) bool {
	fields := strings.Fields(header)
	return len(fields) > 2 && before.read(fields[1]) && after.read(fields[2])
}

// read takes a range such as "-12,3" or "+7".
func (c *cursor) read(text string) bool {
	c.left = 1
	read, _ := fmt.Sscanf(text[1:], "%d,%d", &c.number, &c.left)
	return read > 0
}
