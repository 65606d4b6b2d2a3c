package dialog

import (
	"slices"
	"strings"

	"mirror/adapters/tui/rows"
	"mirror/adapters/tui/terminal"
	"mirror/ports"
)

// entry asks for a line: a text, a secret, or the "y" that confirms.
type entry struct {
	question ports.Question
	detail   pager
	field    field
}

// longestReply is the most that anyone types to say yes or no.
const longestReply = 8

func (e *entry) update(question ports.Question) {
	e.question, e.detail = question, prosePager(question.Detail)
	e.field = field{}
	e.field.Masked = question.Kind == ports.Secret
	if question.Kind != ports.Confirm {
		e.field.Set(question.Value)
	}
}

func (e *entry) press(key terminal.Key) Result {
	switch {
	case key.Name == "enter" || key.Name == "ctrl+j":
		return answer(e.reply(), ports.KeyEnter)
	case !e.detail.press(key.Name):
		e.field.press(key)
	}
	return e.stray(e.field.Text())
}

func (e *entry) paste(text string) Result {
	typed := e.field.Text() + text
	e.field.paste(text)
	return e.stray(typed)
}

// stray hands back a sentence that was typed into a confirmation without a look at the screen.
func (e *entry) stray(text string) Result {
	if e.question.Kind != ports.Confirm || len(text) <= longestReply && len(strings.Fields(text)) <= 1 {
		return Result{}
	}
	e.field.Reset()
	return Result{Stray: text}
}

func (e *entry) reply() ports.Answer {
	text := e.field.Text()
	if e.question.Kind != ports.Confirm {
		return ports.Answer{Value: text}
	}
	if word := strings.ToLower(strings.TrimSpace(text)); word == "y" || word == ports.Yes {
		return ports.Answer{Value: ports.Yes}
	}
	return ports.Answer{Value: ports.No}
}

func (e *entry) view(space Space) View {
	if e.question.Kind == ports.Confirm {
		return e.confirmation(space)
	}
	height := min(3, max(1, space.Height/3))
	heading, gap := title(e.question.Title, space), spacer(space)
	detail := e.detail.view(space, space.Height-len(heading)-len(gap)-height)
	view := View{Rows: slices.Concat(heading, detail, gap)}
	e.field.addTo(&view, prompt(space), "", space, height)
	return view
}

// confirmation puts the question last, with the reply on its line.
func (e *entry) confirmation(space Space) View {
	const replies = "[y/N]"
	asked := title(strings.TrimSuffix(e.question.Title, replies)+" "+replies, space)
	label := prompt(space)
	if last := len(asked) - 1; rows.Width(asked[last])+longestReply < space.Width {
		asked, label = asked[:last], asked[last]+" "
	}
	gap := spacer(space)
	detail := e.detail.view(space, space.Height-len(asked)-len(gap)-1)
	if len(detail) == 0 {
		gap = nil
	}
	view := View{Rows: slices.Concat(detail, gap, asked)}
	e.field.addTo(&view, label, "", space, 1)
	return view
}

func (e *entry) hints() []ports.KeyHint {
	return []ports.KeyHint{{Key: "enter", Label: "answer"}, {Key: "esc", Label: "cancel"}}
}
