package composer

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

const (
	// block bounds the work of a key. A line that fills a whole block is laid out
	// in parts that end near multiples of it.
	block    = 2048
	tabWidth = 4
)

// span is a stretch of the draft with no newline: a line, a part of one, or a row.
type span struct {
	start int
	text  string
	// wrapped means that the line goes on after it.
	wrapped bool
}

func (s span) end() int { return s.start + len(s.text) }

// following is where the next span starts.
func (s span) following() int {
	if s.wrapped {
		return s.end()
	}
	return s.end() + 1
}

// cell is one character, as people count them, or one placeholder.
type cell struct {
	end        int
	shown      string
	width      int
	attachment *attachment
}

// partAt returns the line, or the part of a long line, that holds an offset.
func (c *Composer) partAt(at int) span {
	base := max(at/block-3, 0) * block
	window := c.draft.text.cut(base, at+3*block).String()
	at -= base
	start, end, wrapped := strings.LastIndexByte(window[:at], '\n')+1, len(window), false
	if i := strings.IndexByte(window[at:], '\n'); i >= 0 {
		end = at + i
	}
	for edge := (start + 2*block - 1) / block * block; edge < end; edge += block {
		seam := seamBefore(window, edge)
		if seam > at {
			end, wrapped = seam, true
			break
		}
		start = seam
	}
	return span{base + start, window[start:end], wrapped}
}

// seamBefore picks a place just before edge to part a long line: after a space,
// or else where no character is joined to its neighbour.
func seamBefore(text string, edge int) int {
	const reach = 64
	if i := strings.LastIndexByte(text[edge-reach:edge], ' '); i >= 0 {
		return edge - reach + i + 1
	}
	for !utf8.RuneStart(text[edge]) {
		edge--
	}
	for seam := edge; seam > edge-reach; {
		_, size := utf8.DecodeLastRuneInString(text[:seam])
		if r, _ := utf8.DecodeRuneInString(text[seam:]); unicode.IsLetter(r) {
			return seam
		}
		seam -= size
	}
	return edge
}

func (c *Composer) cells(s span) iter.Seq[cell] {
	return func(yield func(cell) bool) {
		for rest := s.text; rest != ""; {
			next, size := c.firstCell(rest)
			rest = rest[size:]
			next.end = s.end() - len(rest)
			if c.Masked {
				next.shown, next.width = "*", 1
			}
			if !yield(next) {
				return
			}
		}
	}
}

func (c *Composer) firstCell(text string) (first cell, size int) {
	switch b := text[0]; {
	case b == '\t':
		width := min(tabWidth, c.limit())
		return cell{shown: "    "[:width], width: width}, 1
	case b < ' ' || b == ansi.DEL:
		return cell{shown: "^" + string(rune(b^0x40)), width: 2}, 1
	case b < utf8.RuneSelf && (len(text) == 1 || text[1] < utf8.RuneSelf):
		return cell{shown: text[:1], width: 1}, 1
	}
	if a := c.attachmentAt(text); a != nil {
		label := a.label[:min(len(a.label), c.limit())]
		return cell{shown: label, width: len(label), attachment: a}, utf8.UTFMax
	}
	cluster, width := ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
	if r, _ := utf8.DecodeRuneInString(cluster); width == 0 || unicode.IsControl(r) {
		// Invisible characters are shown, so that they can be found and deleted.
		return cell{shown: "\uFFFD", width: 1}, len(cluster)
	}
	return cell{shown: cluster, width: width}, len(cluster)
}

// previous returns the last place before at where the caret can stand.
func (c *Composer) previous(at int) int {
	if at == 0 {
		return 0
	}
	part := c.partAt(at - 1)
	place := part.start
	for cell := range c.cells(part) {
		if cell.end >= at {
			break
		}
		place = cell.end
	}
	return place
}

// next returns the first place after at where the caret can stand.
func (c *Composer) next(at int) int {
	for cell := range c.cells(c.partAt(at)) {
		if cell.end > at {
			return cell.end
		}
	}
	return min(at+1, c.draft.text.len())
}
