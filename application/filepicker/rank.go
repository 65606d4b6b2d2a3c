package filepicker

import (
	"slices"
	"strings"

	"github.com/sahilm/fuzzy"
)

// entry is a file, with its path in lower case and the start of its name in that.
type entry struct {
	path, lower string
	name        int
}

// newEntries puts shallow files first, and hidden ones after their neighbours.
func newEntries(paths []string) []entry {
	var levels [][]entry
	for _, path := range paths {
		level := 2 * strings.Count(path, "/")
		if path[0] == '.' {
			level++
		}
		for len(levels) <= level {
			levels = append(levels, nil)
		}
		lower := strings.ToLower(path)
		levels[level] = append(levels[level], entry{path, lower, strings.LastIndexByte(lower, '/') + 1})
	}
	return slices.Concat(levels...)
}

// The ways in which a path can match, from the best.
const (
	wholeName = iota
	startOfName
	inName
	inPath
	scatteredInName
	scatteredInPath
	noMatch
)

// rank sorts paths into classes by cheap tests. Scoring is far more
// costly, so it only orders the shallowest few of each class.
func rank(entries []entry, query string, limit int) []string {
	const scored = 1000
	query = strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(query, `"`, ""), "./"))
	var best []string
	if query == "" {
		for _, entry := range entries[:min(limit, len(entries))] {
			best = append(best, entry.path)
		}
		return best
	}
	var classes [noMatch][]string
	for i := range entries {
		if class := entries[i].class(query); class != noMatch && len(classes[class]) < scored {
			classes[class] = append(classes[class], entries[i].path)
		}
	}
	for _, paths := range classes {
		if len(best) < limit {
			best = append(best, byScore(query, paths)...)
		}
	}
	return best[:min(limit, len(best))]
}

func byScore(query string, paths []string) []string {
	scores := make(map[string]int, len(paths))
	for _, match := range fuzzy.FindNoSort(query, paths) {
		scores[match.Str] = match.Score
	}
	slices.SortStableFunc(paths, func(a, b string) int { return scores[b] - scores[a] })
	return paths
}

func (e *entry) class(query string) int {
	name := e.lower[e.name:]
	switch {
	case !scattered(e.lower, query):
		return noMatch
	case name == query || e.lower == query:
		return wholeName
	case strings.HasPrefix(name, query):
		return startOfName
	case strings.Contains(name, query):
		return inName
	case strings.Contains(e.lower, query):
		return inPath
	case scattered(name, query):
		return scatteredInName
	}
	return scatteredInPath
}

// scattered reports whether text has the characters of query in their order.
func scattered(text, query string) bool {
	for _, r := range query {
		at := strings.IndexRune(text, r)
		if at < 0 {
			return false
		}
		text = text[at+1:]
	}
	return true
}
