package dialog

import (
	"mirror/adapters/tui/composer"
	"mirror/adapters/tui/rows"
	"mirror/adapters/tui/terminal"
	"mirror/domain/plaintext"
)

// field is a line of text within a dialog.
type field struct{ composer.Composer }

func (f *field) press(key terminal.Key) {
	if key.Text != "" {
		f.Insert(key.Text)
	} else {
		f.Press(key.Name)
	}
}

func (f *field) paste(text string) { f.Insert(plaintext.Line(text)) }

// addTo appends the field to a view, after a label, and puts the cursor in it.
func (f *field) addTo(view *View, label, placeholder string, space Space, height int) {
	indent := rows.Width(label)
	shown := f.View(space.Width-indent, height)
	if f.Empty() {
		shown.Rows[0] = space.Theme.Muted.Render(placeholder)
	}
	view.Cursor = &terminal.Cursor{Row: len(view.Rows) + shown.Row, Column: indent + shown.Column}
	for _, row := range shown.Rows {
		view.Rows = append(view.Rows, label+row)
		label = spaces(indent)
	}
}

func prompt(space Space) string { return space.Theme.Accent.Render(space.Theme.Prompt) + " " }
