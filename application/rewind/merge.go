package rewind

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// merge applies to base both the edits that lead to ours and those that lead to
// theirs. It refuses where they touch the same lines, and for binary content.
func merge(base, ours, theirs string) (string, bool) {
	if strings.ContainsRune(base, 0) || strings.ContainsRune(ours, 0) || strings.ContainsRune(theirs, 0) {
		return "", false
	}
	edits := slices.Concat(udiff.Lines(base, ours), udiff.Lines(base, theirs))
	udiff.SortEdits(edits)
	edits = slices.Compact(edits)
	for i := 1; i < len(edits); i++ {
		first, next := edits[i-1], edits[i]
		unordered := first.Start == next.End // two insertions at one place
		runsOn := first.End == next.Start && first.New != "" && !strings.HasSuffix(first.New, "\n")
		if unordered || runsOn {
			return "", false
		}
	}
	merged, err := udiff.Apply(base, edits) // it refuses edits that overlap
	return merged, err == nil
}
