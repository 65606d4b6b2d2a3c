package tui

import (
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"mirror/adapters/tui/terminal"
)

// painted remembers what is on the screen, so that drawing it again at a new
// width neither repeats nor drops a line.
type painted struct {
	// lines are the last that were printed, and live is what stands below them.
	lines, live []string
	// spare is the most blank rows that there may be below those.
	spare int
	size  terminal.Size
}

func (p *painted) record(frame terminal.Frame) {
	if frame.Erase != terminal.EraseNothing {
		*p = painted{}
	}
	freed := len(p.live)
	if frame.Size != p.size || len(frame.Replace) > 0 {
		freed = frame.Size.Height - p.size.Height + rowsOf(frame.Size.Width, slices.Concat(frame.Replace, p.live)...)
	}
	p.spare = max(0, p.spare+freed-len(frame.Print)-len(frame.Live))
	p.live, p.size = frame.Live, frame.Size
	p.lines = append(p.lines[:len(p.lines)-len(frame.Replace)], frame.Print[max(0, len(frame.Print)-p.size.Height):]...)
	p.lines = p.lines[max(0, len(p.lines)-p.size.Height):]
}

// exchange picks the printed lines to erase and the lines to print in their place.
// Fresh is the end of the transcript drawn anew, including the lines that are as yet
// unseen. Blank lines part the same text at any width, so both start at one: the
// highest that is still on the screen.
func (p *painted) exchange(unseen, fresh []string, size terminal.Size) (old, replacement []string) {
	room := min(size.Height, p.size.Height-p.spare) - rowsOf(size.Width, p.live...)
	all, at := slices.Concat(p.lines, unseen), len(fresh)
	replacement = unseen
	for i, line := range slices.Backward(all) {
		if i < len(p.lines) {
			room -= terminal.Rows(line, size.Width)
		}
		if room < 0 {
			break
		}
		if line != "" {
			continue
		}
		for at--; at >= 0 && fresh[at] != ""; {
			at--
		}
		switch {
		case at < 0:
			return old, replacement
		case !startAlike(all[i+1:], fresh[at+1:]):
		case i < len(p.lines):
			old, replacement = slices.Clone(p.lines[i:]), fresh[at:]
		default:
			replacement = slices.Concat(all[len(p.lines):i], fresh[at:])
		}
	}
	return old, replacement
}

func rowsOf(width int, lines ...string) (count int) {
	for _, line := range lines {
		count += terminal.Rows(line, width)
	}
	return count
}

// startAlike reports whether two drawings begin with the same words.
func startAlike(a, b []string) bool {
	words := func(lines []string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return r
			}
			return -1
		}, ansi.Strip(strings.Join(lines[:min(1, len(lines))], "")))
	}
	return strings.HasPrefix(words(a), words(b)) || strings.HasPrefix(words(b), words(a))
}
