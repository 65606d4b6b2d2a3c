// Package spelling finds what a mistyped name may have meant.
package spelling

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns up to three names that look like name, the most alike first.
func Nearest(name string, names []string) []string {
	name = strings.ToLower(name)
	distances := map[string]int{}
	var near []string
	for _, candidate := range names {
		lower := strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(name, lower)
		if _, seen := distances[candidate]; !seen && (distance <= max(2, len(name)/3) || strings.Contains(lower, name)) {
			distances[candidate] = distance
			near = append(near, candidate)
		}
	}
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(distances[a], distances[b]) })
	return near[:min(len(near), 3)]
}

// DidYouMean offers names as a question.
func DidYouMean(names []string) string { return "Did you mean " + strings.Join(names, " or ") + "?" }
