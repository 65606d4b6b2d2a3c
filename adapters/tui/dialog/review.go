package dialog

import (
	"cmp"
	"fmt"
	"slices"

	"mirror/adapters/tui/rows"
	"mirror/adapters/tui/terminal"
	"mirror/adapters/tui/transcript/diff"
	"mirror/adapters/tui/transcript/markdown"
	"mirror/domain/plaintext"
	"mirror/ports"
)

// review is the diff of one file with comments between its lines, and a highlight
// on one of either. Drawing it costs only the rows in sight.
type review struct {
	question ports.Question
	diff     *diff.Diff
	stops    []stop
	// cursor and top are indexes of stops, and page is how many were last in sight.
	cursor, top, page int
}

// stop is a line of the diff or, if it has one, a comment.
type stop struct {
	line    int
	comment *ports.Choice
}

func (r *review) update(question ports.Question) {
	same, on := r.diff != nil && question.Preview == r.question.Preview, r.reply().Value
	if !same {
		r.diff, r.cursor, r.top = diff.Parse(question.Preview.Diff), 0, 0
		r.diff.Paint = markdown.Painter(question.Preview.Subject)
	}
	r.question, r.stops = question, nil
	below := map[string][]stop{}
	for i, comment := range question.Choices {
		below[comment.Group] = append(below[comment.Group], stop{comment: &question.Choices[i]})
	}
	r.stops, below[""] = below[""], nil
	for line := range r.diff.Len() {
		r.stops = append(append(r.stops, stop{line: line}), below[r.diff.Place(line)]...)
	}
	if at := slices.IndexFunc(r.stops, func(s stop) bool { return r.value(s) == on }); same && at >= 0 {
		r.cursor = at
	} else if !same && len(r.stops) > 0 && !r.notable(r.stops[0]) {
		r.jump(1)
	}
	r.move(0)
}

func (r *review) value(s stop) string {
	if s.comment != nil {
		return s.comment.Value
	}
	return r.diff.Place(s.line)
}

func (r *review) notable(s stop) bool { return s.comment != nil || r.diff.StartsChange(s.line) }

func (r *review) move(by int) { r.cursor = max(0, min(r.cursor+by, len(r.stops)-1)) }

// jump goes to the next change or comment in a direction, if there is one.
func (r *review) jump(step int) {
	for at := r.cursor + step; at >= 0 && at < len(r.stops); at += step {
		if r.notable(r.stops[at]) {
			r.cursor = at
			return
		}
	}
}

func (r *review) press(key terminal.Key) Result {
	switch key.Name {
	case "enter":
		return answer(r.reply(), ports.KeyEnter)
	case "n":
		r.jump(1)
	case "p":
		r.jump(-1)
	default:
		r.move(map[string]int{
			"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -r.page, "pgdown": r.page, "home": -len(r.stops), "end": len(r.stops),
		}[key.Name])
	}
	return Result{}
}

func (*review) paste(text string) Result { return Result{Stray: text} }

func (r *review) reply() ports.Answer {
	if len(r.stops) == 0 {
		return ports.Answer{}
	}
	return ports.Answer{Value: r.value(r.stops[r.cursor])}
}

func (r *review) view(space Space) View {
	th := space.Theme
	heading := title(r.question.Title, space)
	height := max(1, space.Height-len(heading)-1)
	inner := space
	inner.Width = max(1, space.Width-2)

	r.scroll(height, inner)
	end := min(len(r.stops), r.top+height)
	body, row := r.draw(r.top, end, inner), 0
	r.page = 0
	for at := r.top; at < end && row < height; at++ {
		next := row + len(r.draw(at, at+1, inner))
		lead := " "
		if at == r.cursor {
			lead = th.Selected.Render(th.Pointer)
		}
		for ; row < next; row, lead = row+1, " " {
			body[row] = lead + " " + body[row]
		}
		r.page++
	}
	detail := r.question.Detail
	if r.page < len(r.stops) {
		detail += fmt.Sprintf(" %s %d/%d", th.Dot, r.cursor+1, len(r.stops))
	}
	return View{Rows: slices.Concat(heading, []string{th.Muted.Render(clip(detail, space.Width, space))}, body[:min(len(body), height)])}
}

// scroll moves as little as shows the highlight and, if they fit, a few stops on each side.
func (r *review) scroll(height int, space Space) {
	const margin = 2
	r.top = max(0, min(r.top, r.cursor-margin))
	for at, used := min(r.cursor+margin, len(r.stops)-1), 0; at >= r.top; at-- {
		if used += len(r.draw(at, at+1, space)); used > height {
			r.top = min(at+1, r.cursor)
			return
		}
	}
}

// draw lays out some stops. Lines are drawn in runs, so that their changed words are marked.
func (r *review) draw(from, to int, space Space) (drawn []string) {
	for from < to {
		if comment := r.stops[from].comment; comment != nil {
			drawn, from = append(drawn, commentRows(*comment, space)...), from+1
			continue
		}
		count := slices.IndexFunc(r.stops[from:to], func(s stop) bool { return s.comment != nil })
		count = cmp.Or(max(count, 0), to-from)
		first := r.stops[from].line
		drawn, from = append(drawn, r.diff.Rows(first, first+count, space.Width, space.Theme)...), from+count
	}
	return drawn
}

func commentRows(comment ports.Choice, space Space) []string {
	th := space.Theme
	style := th.Warning
	if comment.Checked {
		style = th.Muted
	}
	text := style.Render(plaintext.Line(comment.Label))
	if comment.Detail != "" {
		text += " " + th.Muted.Render("("+plaintext.Line(comment.Detail)+")")
	}
	return rows.Wrap(text, space.Width, "  "+style.Render("#"+plaintext.Line(comment.Value))+" ", spaces(len(comment.Value)+4))
}

func (*review) hints() []ports.KeyHint {
	return []ports.KeyHint{{Key: "enter", Label: "comment"}, {Key: "n", Label: "next change"}, {Key: "esc", Label: "back"}}
}
