package edit

import (
	"errors"
	"strings"
	"unicode/utf8"
)

// patch is a replacement, line by line.
type patch struct {
	Editor
	old, next []string
	// sources holds, for each next line, the old line that it repeats or replaces, or -1.
	sources []int
	indent  indentation
}

func (e Editor) newPatch(old, next string, indent indentation) patch {
	p := patch{Editor: e, old: strings.Split(old, "\n"), next: strings.Split(next, "\n"), indent: indent}
	p.sources = align(p.old, p.next)
	return p
}

// write renders the replacement of the text that was matched. A line takes the
// ending of the one that it replaces or follows, or else the given one.
func (p patch) write(to *strings.Builder, matched, ending string) error {
	actual := strings.SplitAfter(matched, "\n")
	if len(actual) < len(p.old) {
		// The model ended the file's last line, which has no ending: it keeps none.
		p = p.newPatch(strings.Join(p.old[:len(actual)], "\n"), strings.TrimSuffix(strings.Join(p.next, "\n"), "\n"), p.indent)
	}
	if _, first := cutEnding(actual[0]); first != "" {
		ending = first
	}
	for i, line := range p.next {
		text, err := p.indent.apply(line), error(nil)
		if i == 0 && p.indent.skipFirst && line != "" {
			text = indentOf(actual[0]) + line
		}
		if source := p.sources[i]; source >= 0 {
			content, own := cutEnding(actual[source])
			if own != "" {
				ending = own
			}
			if text, err = p.respell(content, p.old[source], line, text); err != nil {
				return err
			}
		} else if strings.Contains(line, "\uFFFD") && !utf8.ValidString(matched) {
			return errBadBytes()
		}
		to.WriteString(text)
		if i < len(p.next)-1 {
			to.WriteString(ending)
		}
	}
	return nil
}

func errBadBytes() error {
	return errors.New("\uFFFD stands for bytes that are not UTF-8, and this change would destroy them: change only the text between them, or use bash")
}

// respell returns the indented form of next, but with the file's own spelling of
// the start and end that next shares with old.
func (p patch) respell(actual, old, next, indented string) (string, error) {
	if old == next {
		return actual, nil
	}
	if p.indent != (indentation{}) {
		old = indentOf(actual) + old[len(indentOf(old)):]
	}
	next = indented
	if actual == old {
		return next, nil
	}
	seen := p.view(actual, true)
	if strings.TrimRight(seen.text, " \t") != strings.TrimRight(p.view(old, true).text, " \t") {
		return next, nil
	}
	before, after := []rune(old), []rune(next)
	start, end := shared(before, after)
	middle := string(after[start : len(after)-end])
	// The loose forms differ at most in trailing space, so their offsets agree.
	offset := func(characters int) int { return len(p.view(string(before[:characters]), true).text) }
	if extra := offset(start) - len(seen.text); extra > 0 {
		return actual + string(after[max(start-extra, 0):]), nil
	}
	from, startsWhole := seen.origin(offset(start))
	until, endsWhole := seen.origin(min(offset(len(before)-end), len(seen.text)))
	if strings.Contains(middle, "\uFFFD") && !utf8.ValidString(actual[from:until]) {
		return "", errBadBytes()
	}
	if !startsWhole || !endsWhole {
		return next, nil
	}
	return actual[:from] + middle + actual[until:], nil
}
