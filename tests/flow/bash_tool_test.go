package flow_test

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"mirror/adapters/fake"
	"mirror/domain/conversation"
	"mirror/ports"
)

func TestBashResultsHaveTheTrainedShape(t *testing.T) {
	s := toolSession(t, nil)
	s.Shell.On("slow", func(context.Context, ports.Job) int { s.Clock.Advance(1234 * time.Millisecond); return 0 })
	s.Shell.On("quiet", fake.Prints("", "", 1))
	s.Shell.On("loud", fake.Prints("", "no such folder\n", 1))
	const done = "[Completed in 0.0s]"
	for command, want := range map[string]string{
		"pwd":                              project + "\n" + done,
		"slow":                             "[Completed in 1.2s]",
		"echo out; echo bad >&2; exit 2":   "Exit code: 2\nout\nstderr:\nbad\n" + done,
		"cd a && cat b | /bin/grep quiet":  done + "\n[No matches found]",
		"diff quiet b":                     done + "\n[Files differ]",
		"quiet && grep a b":                "Exit code: 1\n" + done,
		"set -e; quiet; grep a b":          "Exit code: 1\n" + done,
		"grep a b; quiet 'x | grep y'":     "Exit code: 1\n" + done,
		"cd loud && grep a b":              "Exit code: 1\nstderr:\nno such folder\n" + done,
		"echo quiet | grep 'never closed ": "Exit code: 1\n" + done,
	} {
		result := useTool(s, "bash", "command", command)
		expectEqual(t, result.Text, want)
		expectEqual(t, result.Result.Outcome == conversation.Failed, strings.HasPrefix(want, "Exit code"))
	}
}

func TestLongOutputSpillsToAPrivateFileThatTheModelMayRead(t *testing.T) {
	s := toolSession(t, nil)
	s.Shell.On("flood", fake.Prints("first\n"+strings.Repeat("0123456789\n", 1<<20)+"last\n", "", 0))
	text := useTool(s, "bash", "command", "flood").Text
	expectContains(t, text, "<persisted-output>\n", "Preview:\nfirst\n", "last\n</persisted-output>\n[Completed in")
	path := regexp.MustCompile(`saved to: (\S+)`).FindStringSubmatch(text)[1]
	if info, err := s.Files.Stat(path); err != nil || info.Mode() != fs.FileMode(0o600) || info.Size() > 5<<20 || len(text) > 2500 {
		t.Fatalf("%d characters and %v, %v", len(text), info, err)
	}
	expectContains(t, useTool(s, "grep", "pattern", "first|last|left out", "path", path, "output_mode", "count").Text, ":3")
	expectEqual(t, len(only[ports.Question](s.seen)), 1)

	s.Files.FailWrites(syscall.ENOSPC)
	expectContains(t, useTool(s, "bash", "command", "flood").Text, "first\n", "last\n", "could not be saved")
}

func TestTheOldestSpilledOutputMakesRoom(t *testing.T) {
	s := toolSession(t, nil)
	dir, large := home+"/.mirror/output", strings.Repeat("x", 4<<20)
	for i := range 70 {
		s.Files.Put(fmt.Sprintf("%s/-%02d", dir, i), large)
	}
	s.Shell.On("flood", fake.Prints(strings.Repeat("x", 30_001), "", 0))
	useTool(s, "bash", "command", "flood")
	left, _ := s.Files.ReadDir(dir)
	expectEqual(t, []any{len(left), left[0].Name()}, []any{64, "-07"})
}

func TestACommandIsStoppedAtItsTimeLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		result := useTool(toolSession(t, nil), "bash", "command", "echo begun; sleep 99", "timeout", 5)
		expectToolFailure(t, result, "begun\n[Timed out after 5s")
	})
}

func TestLiveOutputIsBoundedInRateAndSize(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := toolSession(t, nil)
		s.Shell.On("flood", func(_ context.Context, job ports.Job) int {
			for range 350 {
				_, _ = io.WriteString(job.Stdout, strings.Repeat("é\n", 1000)+"\xc3")
				time.Sleep(time.Millisecond)
				_, _ = io.WriteString(job.Stdout, "\xa9")
			}
			return 0
		})
		useTool(s, "bash", "command", "flood")
		pieces := only[ports.CallOutput](s.seen)
		expectEqual(t, len(pieces), 3)
		for _, piece := range pieces {
			if len(piece.Text) > 4200 || strings.Contains(piece.Text, "\uFFFD") {
				t.Errorf("a piece of %d bytes: %.40q", len(piece.Text), piece.Text)
			}
		}
	})
}

func TestAnInterruptedCommandKeepsItsOutput(t *testing.T) {
	s := toolSession(t, nil)
	s.Provider.Queue(calling(toolCall("bash", "command", "echo begun; sleep 99")))
	s.submit("go")
	s.answer(s.question(), ports.Yes)
	expectEqual(t, await[ports.CallOutput](s).Text, "begun\n")
	s.send(ports.Interrupt{})
	result := await[ports.Appended](s).Entry.Message
	expectEqual(t, result.Result.Outcome, conversation.Interrupted)
	expectContains(t, result.Text, "begun\n")
}
