package edit

import (
	"slices"
	"strings"
)

// indentation turns the model's indentation into the file's: it drops a prefix,
// swaps spaces for tabs or the reverse, and adds a prefix.
type indentation struct {
	drop, from, to, add string
	// skipFirst is set if the model quoted the first line without its indentation.
	skipFirst bool
}

func (in indentation) apply(line string) string {
	indent := indentOf(line)
	if indent == line {
		return line
	}
	rest := line[len(indent):]
	indent = strings.TrimPrefix(indent, in.drop)
	if in.from != "" {
		indent = strings.ReplaceAll(indent, in.from, in.to)
	}
	return in.add + indent + rest
}

func indentOf(line string) string {
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// findLines finds the one run of whole lines that differs from old only by a
// consistent change of indentation.
func (e Editor) findLines(body, old string) (span, indentation, bool) {
	bare := func(text string) string {
		var lines strings.Builder
		for line := range strings.Lines(e.view(text, true).text) {
			lines.WriteString("\n" + strings.TrimSpace(line))
		}
		return lines.String() + "\n"
	}
	haystack, wanted := bare(body), bare(old)
	at := strings.Index(haystack, wanted)
	if at < 0 || strings.TrimSpace(old) == "" || strings.Contains(haystack[at+1:], wanted) {
		return span{}, indentation{}, false
	}
	lines, quoted := slices.Collect(strings.Lines(body)), slices.Collect(strings.Lines(old))
	first := strings.Count(haystack[:at], "\n")
	actual := lines[first : first+len(quoted)]
	text := strings.Join(actual, "")
	if !strings.HasSuffix(old, "\n") {
		text, _ = cutEnding(text)
	}
	start := len(strings.Join(lines[:first], ""))
	indent, ok := learnIndentation(quoted, actual)
	if !ok && indentOf(old) == "" {
		indent, ok = learnIndentation(quoted[1:], actual[1:])
		indent.skipFirst = true
	}
	return span{start, start + len(text)}, indent, ok
}

// learnIndentation returns the simplest change that gives each quoted line its
// actual indentation.
func learnIndentation(quoted, actual []string) (indentation, bool) {
	var pairs [][2]string
	for i, line := range quoted {
		if strings.TrimSpace(line) != "" {
			pairs = append(pairs, [2]string{indentOf(line) + ".", indentOf(actual[i]) + "."})
		}
	}
	if pairs == nil {
		return indentation{}, false
	}
	swaps := []indentation{{}}
	for _, width := range []int{4, 2, 8, 3} {
		spaces := strings.Repeat(" ", width)
		swaps = append(swaps, indentation{from: spaces, to: "\t"}, indentation{from: "\t", to: spaces})
	}
	candidates := slices.Clone(swaps)
	lowest := slices.MinFunc(pairs, func(a, b [2]string) int { return len(a[0]) - len(b[0]) })
	for _, swap := range swaps {
		if add, ok := strings.CutSuffix(lowest[1], swap.apply(lowest[0])); ok {
			candidates = append(candidates, indentation{from: swap.from, to: swap.to, add: add})
		}
	}
	if drop, ok := strings.CutSuffix(lowest[0], lowest[1]); ok {
		candidates = append(candidates, indentation{drop: drop})
	}
	if strings.HasPrefix(lowest[1], "\t") {
		candidates = append(candidates, indentation{from: indentOf(lowest[0]), to: indentOf(lowest[1])})
	}
	for _, candidate := range candidates {
		if !slices.ContainsFunc(pairs, func(pair [2]string) bool { return candidate.apply(pair[0]) != pair[1] }) {
			return candidate, true
		}
	}
	return indentation{}, false
}
