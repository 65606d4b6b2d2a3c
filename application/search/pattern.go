package search

import (
	"fmt"
	"math"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Pattern is a glob over slash-separated relative paths. One with no slash
// matches a name at any depth; a leading slash ties it to the top.
type Pattern struct {
	glob     string
	anchored bool
	// prefix and suffix are literal parts of glob, which rule out most paths cheaply.
	prefix, suffix string
}

// Compile checks a glob, which may use *, **, ?, [...] and {a,b}.
func Compile(glob string) (Pattern, error) {
	// Each group of alternatives multiplies the work of a match.
	const maxAlternatives = 1024
	alternatives := 1
	for group := range strings.SplitSeq(glob, "{") {
		alternatives = min(alternatives*(1+strings.Count(group, ",")), maxAlternatives+1)
	}
	if alternatives > maxAlternatives {
		return Pattern{}, fmt.Errorf("the glob has over %d alternatives: use fewer {a,b} groups", maxAlternatives)
	}
	if !doublestar.ValidatePattern(glob) {
		return Pattern{}, fmt.Errorf("%q is not a valid glob: close each [ and {, or escape it with a backslash", glob)
	}
	p := Pattern{glob: strings.TrimPrefix(glob, "/"), anchored: strings.Contains(glob, "/")}
	if name, anywhere := strings.CutPrefix(glob, "**/"); anywhere && !strings.Contains(name, "/") {
		p = Pattern{glob: name}
	}
	const special = `*?[]{}\`
	p.prefix, p.suffix = p.glob, p.glob
	if first := strings.IndexAny(p.glob, special); first >= 0 {
		// A "**" may stand for nothing, and then takes a slash with it.
		p.prefix = strings.TrimSuffix(p.glob[:first], "/")
		p.suffix = strings.TrimPrefix(p.glob[strings.LastIndexAny(p.glob, special)+1:], "/")
	}
	return p, nil
}

// Match reports whether the pattern covers path.
func (p Pattern) Match(path string) bool {
	if !strings.HasSuffix(path, p.suffix) {
		return false
	}
	if !p.anchored {
		path = path[strings.LastIndexByte(path, '/')+1:]
	}
	return strings.HasPrefix(path, p.prefix) && doublestar.MatchUnvalidated(p.glob, path)
}

// Depth is the most slashes that a matching path can have.
func (p Pattern) Depth() int {
	if !p.anchored || strings.Contains(p.glob, "**") {
		return math.MaxInt
	}
	return strings.Count(p.glob, "/")
}
