// Package dialog has a widget for each kind of question. A widget turns keys into
// answers and draws itself; it sends nothing.
package dialog

import (
	"slices"
	"strings"

	"mirror/adapters/tui/rows"
	"mirror/adapters/tui/terminal"
	"mirror/adapters/tui/theme"
	"mirror/domain/keymap"
	"mirror/domain/plaintext"
	"mirror/ports"
)

// Result is what came of a key or a paste.
type Result struct {
	Answer *ports.Answer
	// Stray is text that was plainly meant for the draft.
	Stray string
}

// Space is where a dialog is drawn.
type Space struct {
	Width, Height int
	Theme         theme.Theme
}

// View is a drawn dialog. Its Cursor is nil unless it takes text.
type View struct {
	Rows   []string
	Cursor *terminal.Cursor
}

type widget interface {
	update(ports.Question)
	press(terminal.Key) Result
	paste(text string) Result
	// reply is the Value and Text of an answer, as things stand.
	reply() ports.Answer
	view(Space) View
	hints() []ports.KeyHint
}

// Dialog shows one question.
type Dialog struct {
	question ports.Question
	widget   widget
}

// New opens a question.
func New(question ports.Question) *Dialog {
	d := &Dialog{}
	d.Update(question)
	return d
}

// Question is the question as last asked.
func (d *Dialog) Question() ports.Question { return d.question }

// Update takes a new form of the question. A list keeps its search and its place.
func (d *Dialog) Update(question ports.Question) {
	if d.widget == nil || question.Kind != d.question.Kind {
		switch question.Kind {
		case ports.Approval:
			d.widget = &approval{}
		case ports.Confirm, ports.Text, ports.Secret:
			d.widget = &entry{}
		case ports.Review:
			d.widget = &review{}
		case ports.Pane:
			d.widget = &pane{}
		default:
			d.widget = &picker{}
		}
	}
	d.question = question
	d.widget.update(question)
}

// Claims reports whether the question gives a key a meaning of its own.
func (d *Dialog) Claims(key string) bool {
	return key == ports.KeyTab && len(d.question.Tabs) > 0 ||
		slices.ContainsFunc(d.question.Keys, func(hint ports.KeyHint) bool { return hint.Key == key })
}

// Press takes a key.
func (d *Dialog) Press(key terminal.Key) Result {
	if key.Name == ports.KeyEscape || d.Claims(key.Name) {
		return d.address(answer(d.widget.reply(), key.Name))
	}
	return d.address(d.widget.press(key))
}

// Paste takes pasted text.
func (d *Dialog) Paste(text string) Result { return d.address(d.widget.paste(text)) }

func (d *Dialog) address(result Result) Result {
	if result.Answer != nil {
		result.Answer.Question = d.question.ID
	}
	return result
}

func answer(reply ports.Answer, key string) Result {
	reply.Key = key
	return Result{Answer: &reply}
}

// View draws the dialog. One that is not armed says so in place of its keys.
func (d *Dialog) View(space Space, armed bool) View {
	th := space.Theme
	const gutter = 2
	space.Width = max(space.Width-gutter-1, 4)
	footer := d.hints(space)
	if !armed {
		// It keeps its height, so that nothing moves when it arms.
		clear(footer)
		footer[0] = th.Muted.Render("Keys go to your draft until you pause")
	}
	if footer = slices.Insert(footer, 0, ""); space.Height < len(footer)+roomy {
		footer = nil
	}
	space.Height -= len(footer)

	view := d.widget.view(space)
	bar := th.Accent.Render(th.Bar)
	if !armed {
		bar = th.Muted.Render(th.Bar)
	}
	view.Rows = append(view.Rows, footer...)
	for i, row := range view.Rows {
		if view.Rows[i] = bar; row != "" {
			view.Rows[i] += " " + row
		}
	}
	if view.Cursor != nil {
		view.Cursor.Column += gutter
	}
	return view
}

// roomy is the height from which a widget can spare blank rows.
const roomy = 8

// hints packs the keys into rows, and never splits one.
func (d *Dialog) hints(space Space) (packed []string) {
	hints := d.widget.hints()
	last := len(hints) - 1
	if len(d.question.Tabs) > 0 {
		hints = slices.Insert(hints, last, ports.KeyHint{Key: ports.KeyTab, Label: "next tab"})
		last++
	}
	dot := " " + space.Theme.Dot + " "
	for i, hint := range slices.DeleteFunc(slices.Insert(hints, last, d.question.Keys...), unlabelled) {
		text := clip(keymap.Sequence{hint.Key}.String()+" "+hint.Label, space.Width, space)
		if row := len(packed) - 1; i > 0 && rows.Width(packed[row]+dot+text) <= space.Width {
			packed[row] += dot + text
		} else {
			packed = append(packed, text)
		}
	}
	for i, row := range packed {
		packed[i] = space.Theme.Muted.Render(row)
	}
	return packed
}

func unlabelled(hint ports.KeyHint) bool { return hint.Label == "" }

func title(text string, space Space) []string {
	if text == "" {
		return nil
	}
	return rows.Wrap(space.Theme.Strong.Render(plaintext.Line(text)), space.Width, "", "")
}

// prose wraps untrusted text, line by line.
func prose(text string, width int) (wrapped []string) {
	for line := range strings.Lines(plaintext.Clean(text)) {
		wrapped = append(wrapped, rows.Wrap(strings.TrimSuffix(line, "\n"), width, "", "")...)
	}
	return wrapped
}

// spacer is a blank row, if there is room for one.
func spacer(space Space) []string {
	if space.Height < roomy {
		return nil
	}
	return []string{""}
}
