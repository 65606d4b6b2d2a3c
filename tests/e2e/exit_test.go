//go:build unix

package e2e

import (
	"reflect"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/term"

	"mirror/tests/modelserver"
)

// wantInHistory starts mirror again and recalls the newest prompt.
func (s *sandbox) wantInHistory(text string) {
	s.t.Helper()
	s.width, s.height, s.env = 80, 24, append(s.env, "TERM=xterm-256color")
	c := s.start()
	c.send("\x1b[A")
	c.await(text)
}

func TestEveryWayOutRestoresTheTerminalAndKeepsTheDraft(t *testing.T) {
	t.Parallel()
	signal := func(signal syscall.Signal) func(*console) {
		return func(c *console) { _ = c.process.Process.Signal(signal) }
	}
	for name, test := range map[string]struct {
		leave func(*console)
		code  int
	}{
		"Ctrl+C":  {func(c *console) { c.send("\x03") }, 0},
		"Ctrl+D":  {func(c *console) { c.send("\x04") }, 0},
		"SIGTERM": {signal(syscall.SIGTERM), 143},
		"SIGQUIT": {signal(syscall.SIGQUIT), 131},
		"SIGHUP":  {signal(syscall.SIGHUP), 129},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSandbox(t)
			c := s.newConsole()
			modes := func() *term.State {
				var state *term.State
				connection, err := c.keyboard.SyscallConn()
				if err == nil {
					_ = connection.Control(func(fd uintptr) { state, err = term.GetState(fd) })
				}
				if err != nil {
					t.Fatal(err)
				}
				return state
			}
			before := modes()
			c.launch(s.command())
			c.await("scripted")
			c.send("unsent words")
			c.await("unsent words")
			test.leave(c)
			if code := c.wait(); code != test.code || !reflect.DeepEqual(before, modes()) {
				t.Errorf("exit code %d, modes %v, and before %v", code, modes(), before)
			}
			c.awaitWritten(0, "\x1b[<u\x1b[>4m\x1b[?1004l\x1b[?2004l\x1b[m\x1b[?25h")
			c.awaitGone("scripted")
			s.wantInHistory("unsent words")
		})
	}
}

func TestClosingTheTerminalKeepsTheDraft(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	c := s.start()
	c.send("unsent words")
	c.await("unsent words")
	_ = c.keyboard.Close()
	c.wait()
	s.wantInHistory("unsent words")
}

func TestATinyTerminalAndAStormOfResizesKeepTheDraft(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.width, s.height = 20, 5
	s.server.Queue(shellReply("echo hi"), modelserver.Reply{Text: numberedParagraphs(9)})
	c := s.start()
	c.submit("go")
	c.await("Approve")
	c.send("1")
	c.await("Paragraph 8.")
	c.send("unsent")
	for i := range 200 {
		c.resize(10+i%90, 3+i%20)
	}
	c.send(" words\x03")
	if code := c.wait(); code != 0 {
		t.Errorf("exit code %d", code)
	}
	s.wantInHistory("unsent words")
}

func TestADumbTerminalGetsNoControlSequences(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.env = append(s.env, "TERM=dumb")
	s.server.Queue(shellReply("echo hi"), modelserver.Reply{Text: "It **ran**."})
	c := s.newConsole()
	c.launch(s.command())
	c.await("❯")
	c.submit("go")
	c.await("Enter choose")
	c.send("1")
	c.await("It ran.")
	c.send("unsent words\x03")
	if code := c.wait(); code != 0 || strings.Contains(c.written(), "\x1b") {
		t.Errorf("exit code %d after %q", code, c.written())
	}
	s.wantInHistory("unsent words")
}

func TestATenMegabytePasteArrivesWhole(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	c := s.start()
	c.send("\x1b[200~" + strings.Repeat(strings.Repeat("x", 99)+"\r", 100_000) + "the end\x1b[201~")
	c.await("100001 lines")
	c.send("\x1be")
	c.await("the end")
	c.send("\x03")
	if code := c.wait(); code != 0 {
		t.Errorf("exit code %d", code)
	}
}
