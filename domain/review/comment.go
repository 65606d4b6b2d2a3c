// Package review holds the rules for comments on the lines of a diff.
package review

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// Side says which version of a file a line is in.
type Side string

// A removed line is on the Old side, and any other on the New one.
const (
	Old Side = "old"
	New Side = "new"
)

// Line is a line of a diff.
type Line struct {
	Side   Side
	Number int
	// Anchor is its text, in a form that can be stored and compared.
	Anchor string
}

// Place names the line within its file.
func (l Line) Place() string { return fmt.Sprintf("%s:%d", l.Side, l.Number) }

// Lines reads the hunks of a unified diff.
func Lines(hunks string) (lines []Line) {
	var before, after int
	for text := range strings.Lines(hunks) {
		switch text[0] {
		case '@':
			_, _ = fmt.Sscanf(text, "@@ -%d", &before)
			_, rest, _ := strings.Cut(text, " +")
			_, _ = fmt.Sscanf(rest, "%d", &after)
		case '-':
			lines = append(lines, Line{Old, before, anchor(text[1:])})
			before++
		case '+':
			lines = append(lines, Line{New, after, anchor(text[1:])})
			after++
		case ' ', '\n':
			lines = append(lines, Line{New, after, anchor(text[1:])})
			before, after = before+1, after+1
		}
	}
	return lines
}

func anchor(text string) string {
	const longest = 400
	text = strings.TrimPrefix(strings.TrimRight(text, "\r\n"), "\uFEFF")
	if len(text) > longest {
		sum := sha256.Sum256([]byte(text))
		text = fmt.Sprintf("%s… (%x)", text[:longest], sum[:4])
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// File is the anchors of a file's lines as they are now.
type File []string

// ReadFile takes a file's content.
func ReadFile(content string) (file File) {
	for text := range strings.Lines(content) {
		file = append(file, anchor(text))
	}
	return file
}

// around returns the neighbours of the line with a number.
func (f File) around(number int) (neighbours [2]string) {
	if number > 1 {
		neighbours[0] = f[number-2]
	}
	if number < len(f) {
		neighbours[1] = f[number]
	}
	return neighbours
}

// find lists the numbers of the lines with an anchor, the nearest to near first.
func (f File) find(anchor string, near int) (numbers []int) {
	for i, text := range f {
		if text == anchor {
			numbers = append(numbers, i+1)
		}
	}
	slices.SortStableFunc(numbers, func(a, b int) int { return distance(a, near) - distance(b, near) })
	return numbers
}

func distance(a, b int) int { return max(a-b, b-a) }

// Comment is a remark on a line.
type Comment struct {
	ID   int
	Path string
	Line
	Text     string
	Resolved bool
	// Neighbours and Copies, the number of lines like it, tell its line from those others later.
	Neighbours [2]string
	Copies     int
}

// NewComment attaches a text to a line of a diff, whose file is now as given.
func NewComment(id int, path string, line Line, text string, file File) Comment {
	numbers := file.find(line.Anchor, line.Number)
	c := Comment{ID: id, Path: path, Line: line, Text: text, Copies: len(numbers)}
	if line.Side == New && len(numbers) > 0 {
		c.Number, c.Neighbours = numbers[0], file.around(numbers[0])
	}
	return c
}

// Follow returns the comment at the line's number in the file now. It is stale if
// the line has changed or gone or, for a removed line, has come back.
func (c Comment) Follow(file File) (moved Comment, stale bool) {
	numbers := file.find(c.Anchor, c.Number)
	if c.Side == Old {
		return c, len(numbers) > c.Copies
	}
	// If a copy has gone, it may be this one, and only both neighbours prove otherwise.
	least := 0
	if len(numbers) < c.Copies {
		least = 2
	}
	for wanted := 2; wanted >= least; wanted-- {
		if i := slices.IndexFunc(numbers, func(number int) bool { return agreement(file.around(number), c.Neighbours) == wanted }); i >= 0 {
			c.Number = numbers[i]
			return c, false
		}
	}
	return c, true
}

func agreement(a, b [2]string) (count int) {
	for i := range a {
		if a[i] == b[i] {
			count++
		}
	}
	return count
}

// PlaceIn is where a comment stands among the lines of a diff, or "" if its line is not there.
func (c Comment) PlaceIn(lines []Line) (place string) {
	nearest := -1
	for _, line := range lines {
		if gap := distance(line.Number, c.Number); line.Side == c.Side && line.Anchor == c.Anchor && (nearest < 0 || gap < nearest) {
			place, nearest = line.Place(), gap
		}
	}
	return place
}
