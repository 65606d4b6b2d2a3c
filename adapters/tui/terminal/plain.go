package terminal

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// paintPlain needs only carriage returns and line feeds. It keeps the cursor's
// row up to date, and prints the rows of a dialog as they change.
func (p *Painter) paintPlain(frame Frame) {
	var caretRow string
	if frame.Cursor != nil {
		caretRow = frame.Live[frame.Cursor.Row]
	}
	lines := slices.Clone(frame.Print)
	for _, row := range frame.Dialog {
		if row != caretRow && !slices.Contains(p.dialog, row) {
			lines = append(lines, row)
		}
	}
	p.dialog = frame.Dialog
	if len(lines) == 0 && slices.Equal(p.rows, []string{caretRow}) {
		return
	}
	p.out.WriteString("\r" + strings.Repeat(" ", p.column) + "\r")
	for _, line := range lines {
		p.out.WriteString(ansi.Strip(line) + "\r\n")
	}
	p.rows, p.column = []string{caretRow}, 0
	p.text(ansi.Strip(caretRow))
}
