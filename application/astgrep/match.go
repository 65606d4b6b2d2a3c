package astgrep

import "strings"

// Match is one place that fits a pattern, as the program reports it.
type Match struct {
	File, Text string
	Range      struct {
		ByteOffset span
		Start      struct{ Line int }
	}
	Replacement        string
	ReplacementOffsets span
}

type span struct{ Start, End int }

func (s span) fits(content string) bool {
	return 0 <= s.Start && s.Start <= s.End && s.End <= len(content)
}

// Line is where the match starts, from 1.
func (m Match) Line() int { return m.Range.Start.Line + 1 }

// IsIn reports whether content is what was matched.
func (m Match) IsIn(content string) bool {
	at := m.Range.ByteOffset
	return at.fits(content) && m.ReplacementOffsets.fits(content) && content[at.Start:at.End] == m.Text
}

// Rewrite replaces the outermost of a file's matches, and counts those and the ones
// within them. It replaces none if content is not what was searched.
func Rewrite(content string, matches []Match) (next string, count, nested int) {
	var result strings.Builder
	done, crlf := 0, strings.Count(content, "\r\n")*2 > strings.Count(content, "\n")
	for _, match := range matches {
		if !match.IsIn(content) {
			return content, 0, 0
		}
		if match.ReplacementOffsets.Start < done {
			nested++
			continue
		}
		text := match.Replacement
		if crlf {
			text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
		}
		result.WriteString(content[done:match.ReplacementOffsets.Start] + text)
		done, count = match.ReplacementOffsets.End, count+1
	}
	return result.String() + content[done:], count, nested
}
