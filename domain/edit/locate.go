package edit

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// locate finds old in body: as it is seen, then loosely, then by whole lines
// whatever their indentation.
func (e Editor) locate(body, old string, all bool) ([]span, indentation, error) {
	for _, loose := range []bool{false, true} {
		spans, overlap := e.view(body, loose).find(e.view(old, loose).text)
		if count := len(spans); !all && (count > 1 || overlap) {
			return nil, indentation{}, fmt.Errorf("old_string is in the file %d times, first at line %d: quote more of the lines around it, or set replace_all",
				max(count, 2), 1+strings.Count(body[:spans[0].start], "\n"))
		}
		if len(spans) > 0 {
			return spans, indentation{}, nil
		}
	}
	if match, indent, ok := e.findLines(body, old); ok {
		return []span{match}, indent, nil
	}
	return nil, indentation{}, fmt.Errorf("old_string is not in the file. %s", nearest(Visible(body), old))
}

// view is a text in the form in which it is compared. It has the same lines.
type view struct {
	text string
	// origins holds, for each byte and for the end, the offset of what it came from.
	// It is nil if nothing changed.
	origins []int32
}

func (e Editor) view(source string, loose bool) view {
	if !loose && !strings.Contains(source, "\r\n") && utf8.ValidString(source) {
		return view{text: source}
	}
	text, origins := make([]byte, 0, len(source)), make([]int32, 0, len(source)+1)
	at := 0
	emit := func(form string, size int) {
		text = append(text, form...)
		for range len(form) {
			origins = append(origins, int32(at))
		}
		at += size
	}
	for line := range strings.Lines(source) {
		content, ending := cutEnding(line)
		if loose && ending != "" {
			content = strings.TrimRight(content, " \t")
		}
		for rest := content; rest != ""; {
			form, size := e.first(rest, loose)
			emit(form, size)
			rest = rest[size:]
		}
		if ending != "" {
			emit("\n", len(line)-len(content))
		}
	}
	return view{string(text), append(origins, int32(at))}
}

// first returns the form and size of the first character of text.
func (e Editor) first(text string, loose bool) (string, int) {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case r == utf8.RuneError:
		return "\uFFFD", size
	case r < utf8.RuneSelf || !loose:
		return text[:size], size
	case '‘' <= r && r <= '‛':
		return "'", size
	case '“' <= r && r <= '‟':
		return `"`, size
	case '‐' <= r && r <= '―' || r == '−':
		return "-", size
	}
	return e.Decompose(text[:size]), size
}

// find returns the matches from left to right, and whether the first of them
// overlaps another.
func (v view) find(wanted string) (spans []span, overlap bool) {
	for from := 0; ; {
		at := strings.Index(v.text[from:], wanted)
		if at < 0 {
			return spans, overlap
		}
		start, startsWhole := v.origin(from + at)
		end, endsWhole := v.origin(from + at + len(wanted))
		from += at + 1
		if !startsWhole || !endsWhole {
			continue
		}
		if spans == nil {
			overlap = strings.Contains(v.text[from:min(len(v.text), from+2*len(wanted)-2)], wanted)
		}
		spans = append(spans, span{start, end})
		from += len(wanted) - 1
	}
}

// origin maps an offset back, and reports whether it lies between two characters.
func (v view) origin(at int) (int, bool) {
	if v.origins == nil {
		return at, true
	}
	return int(v.origins[at]), at == 0 || v.origins[at-1] != v.origins[at]
}

func cutEnding(line string) (content, ending string) {
	content, ended := strings.CutSuffix(line, "\n")
	if ended {
		content = strings.TrimSuffix(content, "\r")
	}
	return content, line[len(content):]
}
