package tui

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"syscall"

	"github.com/charmbracelet/x/ansi"

	"mirror/adapters/tui/theme"
	"mirror/adapters/tui/transcript"
	"mirror/domain/plaintext"
	"mirror/ports"
)

// replayWidth is fixed, so that the same events give the same bytes anywhere.
const replayWidth = 80

// Replay prints the transcript of past events as plain text, each workspace's in turn.
func Replay(ctx context.Context, events []ports.Envelope, out io.Writer) error {
	var order []string
	byWorkspace := map[string][]ports.Event{}
	for _, envelope := range events {
		if byWorkspace[envelope.Workspace] == nil {
			order = append(order, envelope.Workspace)
		}
		byWorkspace[envelope.Workspace] = append(byWorkspace[envelope.Workspace], envelope.Event)
	}
	text, gap := bufio.NewWriter(out), ""
	for _, dir := range order {
		shown := transcript.New(transcript.Look{Width: replayWidth, Theme: theme.New(ports.Appearance{NoColor: true}, true), View: ports.FullView, Dir: dir})
		for _, event := range byWorkspace[dir] {
			if err := ctx.Err(); err != nil {
				return err
			}
			if opened, ok := event.(ports.Opened); ok {
				_, _ = fmt.Fprintln(text, gap+plaintext.Line("Conversation "+opened.Conversation+" in "+dir))
			}
			shown.Apply(event)
			for _, line := range shown.Finished() {
				_, _ = fmt.Fprintln(text, ansi.Strip(line.Text))
			}
			gap = "\n"
		}
	}
	if err := text.Flush(); err != nil && !errors.Is(err, syscall.EPIPE) {
		return fmt.Errorf("cannot write to stdout: %w", err)
	}
	return nil
}
