package edit

import (
	"fmt"
	"slices"
	"strings"
)

// nearest quotes the part of text that is most like old. It looks for old's
// longest line, by the pairs of bytes that the two have in common.
func nearest(text, old string) string {
	const maxLines, maxBytes, advice = 20, 2000, "Read the file and quote it exactly"
	quoted := strings.Split(strings.TrimSuffix(old, "\n"), "\n")
	longest := slices.MaxFunc(quoted, func(a, b string) int { return len(strings.TrimSpace(a)) - len(strings.TrimSpace(b)) })
	wanted, pairs := strings.TrimSpace(longest), make([]bool, 1<<16)
	for i := 1; i < len(wanted); i++ {
		pairs[int(wanted[i-1])<<8|int(wanted[i])] = true
	}
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	best, bestScore := -1, 0.4
	for number, line := range lines {
		line, common := strings.TrimSpace(line), 0
		for i := 1; i < len(line); i++ {
			if pairs[int(line[i-1])<<8|int(line[i])] {
				common++
			}
		}
		if score := 2 * float64(min(common, len(wanted))) / float64(len(line)+len(wanted)+1); score > bestScore {
			best, bestScore = number, score
		}
	}
	if best < 0 {
		return advice
	}
	start := max(best-min(slices.Index(quoted, longest), maxLines/2), 0)
	excerpt := strings.Join(lines[start:min(start+min(len(quoted), maxLines), len(lines))], "\n")
	return fmt.Sprintf("%s. The nearest text starts at line %d:\n%s", advice, start+1, strings.ToValidUTF8(excerpt[:min(len(excerpt), maxBytes)], ""))
}
