// Package diagnostic tells the errors that an edit caused from those that were there.
package diagnostic

import (
	"cmp"
	"slices"
	"strings"
)

// Problem is an error in a file. Its Line counts from 1.
type Problem struct {
	Path    string
	Line    int
	Message string
}

// State is the problems of a project while one of its files held Text.
type State struct {
	Text     string
	Problems []Problem
}

// Caused returns the problems that are new since the file at path changed, its own
// first. Lines move, so a problem is known by its message, and among equal messages
// by the text of its line.
func Caused(path string, before, after State) []Problem {
	type key struct{ path, message, line string }
	exact := func(state State) func(Problem) key {
		lines := strings.Split(state.Text, "\n")
		return func(p Problem) key {
			if p.Path != path || p.Line < 1 || p.Line > len(lines) {
				return key{p.Path, p.Message, ""}
			}
			return key{p.Path, p.Message, strings.TrimSpace(lines[p.Line-1])}
		}
	}
	loose := func(p Problem) key { return key{path: p.Path, message: p.Message} }

	fresh := without(after.Problems, exact(after), before.Problems, exact(before))
	gone := without(before.Problems, exact(before), after.Problems, exact(after))
	fresh = without(fresh, loose, gone, loose)
	elsewhere := func(p Problem) string { return strings.TrimPrefix(p.Path, path) }
	slices.SortStableFunc(fresh, func(a, b Problem) int { return cmp.Or(cmp.Compare(elsewhere(a), elsewhere(b)), a.Line-b.Line) })
	return fresh
}

// without removes one of problems for each of others with the same key.
func without[K comparable](problems []Problem, key func(Problem) K, others []Problem, otherKey func(Problem) K) []Problem {
	counts := map[K]int{}
	for _, other := range others {
		counts[otherKey(other)]++
	}
	return slices.DeleteFunc(slices.Clone(problems), func(p Problem) bool {
		counts[key(p)]--
		return counts[key(p)] >= 0
	})
}
