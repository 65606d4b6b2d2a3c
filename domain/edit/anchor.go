package edit

import (
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
)

// Placement says where a Splice puts its text.
type Placement string

// The placements.
const (
	Replace Placement = "replace"
	Before  Placement = "before"
	After   Placement = "after"
)

// Splice replaces the lines from the anchor Start to the anchor End, or adds lines beside them.
type Splice struct {
	Start, End string
	Placement  Placement
	Text       string
}

// Lines are those of a visible text, each with its newline.
type Lines []string

// SplitLines takes a visible text apart.
func SplitLines(text string) Lines { return slices.Collect(strings.Lines(text)) }

// anchor names a line by its number and a hash. The hash covers its neighbours too,
// or else one closing brace could pass for another that has moved into its place.
func (l Lines) anchor(i int) string {
	around := strings.Join(l[max(i-1, 0):min(i+2, len(l))], "")
	return fmt.Sprintf("%d:%04x", i+1, crc32.ChecksumIEEE([]byte(around))&0xffff)
}

// Anchored returns the lines from index first up to end, each as "12:9f3a|text".
func (l Lines) Anchored(first, end int) string {
	var text strings.Builder
	for i := max(first, 0); i < min(end, len(l)); i++ {
		text.WriteString(l.anchor(i) + "|" + l[i])
	}
	return text.String()
}

func (l Lines) find(anchor string) (int, error) {
	anchor, _, _ = strings.Cut(anchor, "|")
	anchor = strings.ToLower(strings.TrimSpace(anchor))
	digits, _, hashed := strings.Cut(anchor, ":")
	number, err := strconv.Atoi(digits)
	if err != nil || !hashed || number < 1 {
		return 0, fmt.Errorf("%.40q is not an anchor such as 12:9f3a: get one from read with hashes=true", anchor)
	}
	if number > len(l) || l.anchor(number-1) != anchor {
		return 0, fmt.Errorf("the anchor %.40s is stale, so nothing was written: read the lines again with hashes=true", anchor)
	}
	return number - 1, nil
}

// Splice returns the changed lines, and the indexes between which the new ones stand.
// Anchors vouch for nothing between them, so a longer range needs a file that is known.
func (l Lines) Splice(s Splice, known bool) (next Lines, first, end int, err error) {
	if first, err = l.find(s.Start); err != nil {
		return nil, 0, 0, err
	}
	last := first
	if s.End != "" {
		if last, err = l.find(s.End); err != nil {
			return nil, 0, 0, err
		}
	}
	end = last + 1
	switch {
	case last < first:
		return nil, 0, 0, errors.New("end is before start: swap them")
	case s.Placement == Before:
		end = first
	case s.Placement == After:
		first = end
	case !known && last-first > 3:
		return nil, 0, 0, errors.New("the file has changed since you read it, so nothing was written: read the lines again with hashes=true")
	}
	added := SplitLines(plain(s.Text))
	next = slices.Concat(l[:first], added, l[end:])
	for i, line := range next {
		if !strings.HasSuffix(line, "\n") {
			next[i] += "\n"
		}
	}
	if len(next) > 0 && !strings.HasSuffix(l[len(l)-1], "\n") {
		next[len(next)-1] = strings.TrimSuffix(next[len(next)-1], "\n")
	}
	if slices.Equal(next, l) {
		return nil, 0, 0, errors.New("the file already reads so: nothing would change")
	}
	return next, first, first + len(added), nil
}
