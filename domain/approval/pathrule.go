package approval

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const wildcards = `*?[\`

// pathPattern covers the paths that it matches, and all below them.
type pathPattern struct {
	effect Effect
	// roots are the names of the pattern's literal start, and segments are the rest.
	roots    []string
	segments []string
	// name, if set, counts at any depth.
	name string
}

func (r Reader) pathPattern(verdict Verdict, effect Effect, text string) (*pathPattern, error) {
	if _, err := path.Match(text, ""); err != nil || strings.Contains(text, "{") {
		return nil, errors.New("a path takes *, **, ? and [a-z], and no braces")
	}
	if verdict != Allow && path.Clean(text) == strings.TrimSuffix(text, "/") && !strings.Contains(path.Clean(text), "/") && !listed("~ . ..", path.Clean(text)) {
		return &pathPattern{effect: effect, name: strings.ToLower(path.Clean(text))}, nil
	}
	literal, pattern := text, &pathPattern{effect: effect}
	if at := strings.IndexAny(text, wildcards); at >= 0 {
		literal = text[:strings.LastIndexByte(text[:at], '/')+1]
		pattern.segments = strings.Split(path.Clean(text[len(literal):]), "/")
	}
	root := Locate(literal, r.Dir, r.Home)
	switch {
	case verdict != Allow:
		pattern.roots = []string{strings.ToLower(root), strings.ToLower(r.Resolve(root))}
		for i, segment := range pattern.segments {
			pattern.segments[i] = strings.ToLower(segment)
		}
	case Within(r.Dir, root): // a link in the project must not carry a right out of it
		pattern.roots = []string{root}
	default:
		pattern.roots = []string{r.Resolve(root)}
	}
	return pattern, nil
}

// Locate makes a path as the user writes it absolute and clean.
func Locate(name, dir, home string) string {
	if rest, inHome := strings.CutPrefix(name, "~"); inHome && (rest == "" || rest[0] == '/') {
		return filepath.Join(home, rest)
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

func (p *pathPattern) allows(effect Effect, file string) bool {
	return (p.effect == effect || effect == Read) && p.covers(file)
}

// restricts ignores letter case. Local is the file's path in its workspace.
func (p *pathPattern) restricts(file, local string) bool {
	if p.name != "" {
		return matchStart([]string{"**", p.name}, strings.Split(strings.ToLower(local), "/"))
	}
	return p.covers(strings.ToLower(file))
}

func (p *pathPattern) covers(file string) bool {
	return slices.ContainsFunc(p.roots, func(root string) bool {
		rest, found := cut(root, file)
		return found && matchStart(p.segments, strings.FieldsFunc(rest, func(r rune) bool { return r == '/' }))
	})
}

// matchStart reports whether segments match the first names. Only the last ** is
// ever tried again, which keeps the work to the product of their lengths.
func matchStart(segments, names []string) bool {
	retrySegment, retryName := -1, 0
	for s, n := 0, 0; s < len(segments); {
		if segments[s] == "**" {
			s++
			retrySegment, retryName = s, n
			continue
		}
		if n == len(names) {
			return false
		}
		switch matched, _ := path.Match(segments[s], names[n]); {
		case matched:
			s, n = s+1, n+1
		case retrySegment < 0:
			return false
		default:
			retryName++
			s, n = retrySegment, retryName
		}
	}
	return true
}
