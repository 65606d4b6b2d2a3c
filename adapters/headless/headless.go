// Package headless is the front end for scripts: one prompt or one command, and
// plain text out.
package headless

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/term"

	"mirror/domain/conversation"
	"mirror/domain/plaintext"
	"mirror/ports"
)

// Streams are the process's standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// Run sends one request, and returns once the agent has dealt with it. The answer
// to a prompt, or the output of a command, goes to Out and all else to Err.
func Run(ctx context.Context, agent ports.Agent, request ports.Request, streams Streams) error {
	r := &run{agent: agent, streams: streams, stopAsking: func() {}}
	defer func() {
		r.stopAsking()
		if r.farewell != "" {
			streams.warn(r.farewell)
		}
	}()
	agent.Send("", request)
	for !r.done {
		events, err := agent.Next(ctx)
		if err != nil {
			return err
		}
		for i := 0; i < len(events) && !r.done; i++ {
			if err := r.receive(ctx, events[i]); err != nil {
				return err
			}
		}
	}
	return r.failure
}

type run struct {
	agent   ports.Agent
	streams Streams
	// stopAsking gives the terminal back: a question can settle without an answer.
	stopAsking func()

	// home is the launch workspace, which is the first to speak.
	home         string
	farewell     string
	status       ports.Status
	taken, done  bool
	inTurn       bool
	answer       string
	lastActivity string
	failure      error
	// whole marks an answer that a later one replaces rather than continues.
	whole bool
}

// receive takes only the notices of other workspaces, such as a subagent's worktree.
func (r *run) receive(ctx context.Context, envelope ports.Envelope) error {
	if r.home = cmp.Or(r.home, envelope.Workspace); envelope.Workspace == r.home {
		return r.apply(ctx, envelope.Event)
	}
	if notice, ok := envelope.Event.(ports.Notice); ok {
		r.streams.warn(notice.Text)
	}
	return nil
}

func (r *run) apply(ctx context.Context, event ports.Event) error {
	switch event := event.(type) {
	case ports.Status:
		r.status, r.taken = event, r.taken || event.Busy
		r.done = r.taken && event.Ready && !event.Busy
		r.showProgress(event.Activity)
	case ports.TurnStarted:
		r.inTurn = true
	case ports.Appended:
		if m := event.Entry.Message; m != nil && m.Role == conversation.Assistant && len(m.Calls) == 0 {
			if r.whole {
				r.answer = ""
			}
			r.answer += m.Text
			r.whole = m.Stop != conversation.StopPaused
		}
	case ports.TurnEnded:
		if event.Error != "" {
			r.failure = errors.New(event.Error)
		}
		return r.print(r.answer)
	case ports.Notice:
		if event.Level == ports.Info && r.status.Ready && !r.inTurn {
			return r.print(event.Text)
		}
		r.streams.warn(event.Text)
	case ports.Question:
		r.stopAsking()
		ctx, cancel := context.WithCancel(ctx)
		var asking sync.WaitGroup
		asking.Go(func() { r.agent.Send("", r.streams.ask(ctx, event)) })
		r.stopAsking = func() { cancel(); asking.Wait() }
	case ports.Farewell:
		r.farewell = event.Text
	case ports.Settled:
		r.stopAsking()
	case ports.Quit:
		r.done, r.failure = true, event.Err()
	}
	return nil
}

// showProgress names each step that has a progress bar, such as a model's download.
func (r *run) showProgress(activity ports.Activity) {
	if activity.Total > 0 && activity.Text != r.lastActivity {
		r.lastActivity = activity.Text
		r.streams.warn(activity.Text)
	}
}

// print passes text to a program as it is, and to a terminal without control sequences.
func (r *run) print(text string) error {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	if _, ok := terminal(r.streams.Out); ok {
		text = plaintext.Clean(text)
	}
	// A reader that has seen enough, such as head, is no failure.
	if _, err := fmt.Fprintln(r.streams.Out, strings.TrimRight(text, "\n")); err != nil && !errors.Is(err, syscall.EPIPE) {
		return fmt.Errorf("cannot write to stdout: %w", err)
	}
	return nil
}

func (s Streams) warn(text string) {
	_, _ = fmt.Fprintln(s.Err, "mirror:", plaintext.Clean(text))
}

// terminal returns the descriptor of a stream that is a terminal.
func terminal(stream any) (int, bool) {
	file, ok := stream.(*os.File)
	if !ok {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}
