package compaction

import (
	"slices"
	"strings"

	"mirror/domain/conversation"
)

// Recent returns the latest messages as text of at most so many tokens, for another model to read.
func Recent(messages []*conversation.Message, tokens int) string {
	budget := tokens * bytesPerToken
	longest := budget / 4
	var lines []string
	for _, m := range slices.Backward(messages) {
		line := clip(describe(m, 2*maxResult), longest)
		if budget -= len(line) + 1; budget < 0 {
			break
		}
		lines = append(lines, line)
	}
	slices.Reverse(lines)
	return strings.Join(lines, "\n")
}
