package headless

import (
	"fmt"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"mirror/domain/plaintext"
	"mirror/ports"
)

// stderr is for the person who watches. On a terminal it also has a line for each
// call, and a last line, rewritten in place, for the step in progress.
type stderr struct {
	io.Writer
	// width is zero unless progress is shown.
	width int
	// step is the text of the last line, and download that of the last progress bar.
	step, download string
}

func newStderr(stream io.Writer, progress bool) *stderr {
	s := &stderr{Writer: stream}
	if fd, ok := terminal(stream); ok && progress {
		if s.width, _, _ = term.GetSize(fd); s.width == 0 {
			s.width = 80
		}
	}
	return s
}

func (s *stderr) line(text string) {
	s.showStep("")
	_, _ = fmt.Fprintln(s, plaintext.Clean(text))
}

func (s *stderr) showProgress(event ports.Event) {
	switch event := event.(type) {
	case ports.Status:
		step := event.Activity
		switch {
		case step.Total > 0 && s.width > 0:
			step.Text += fmt.Sprintf(" %d%%", 100*step.Done/step.Total)
		case step.Total > 0 && step.Text != s.download:
			s.download = step.Text
			s.line("mirror: " + step.Text)
		}
		s.showStep(step.Text)
	case ports.Appended:
		if s.width > 0 {
			for _, start := range event.Entry.Started {
				s.line(s.fit("  " + start.Name + " " + plaintext.Line(start.Subject)))
			}
		}
	}
}

// showStep erases with spaces, which a terminal of any kind understands.
func (s *stderr) showStep(text string) {
	if s.width == 0 {
		return
	}
	if text = s.fit(plaintext.Line(text)); text != s.step {
		_, _ = fmt.Fprint(s, "\r", strings.Repeat(" ", ansi.StringWidth(s.step)), "\r", text)
		s.step = text
	}
}

func (s *stderr) fit(text string) string { return ansi.Truncate(text, s.width-1, "...") }
