//go:build unix

package e2e

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mirror/tests/modelserver"
)

func (s *sandbox) wantPrompt(n int, want string) {
	s.t.Helper()
	if got := s.server.Await(n).Last().Text; !strings.HasPrefix(got, want) || strings.Count(got, want) != 1 {
		s.t.Fatalf("the model got %.300q, want %.300q", got, want)
	}
}

func TestKeysTypedBeforeTheLaunchAreKept(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.server.Queue(modelserver.Reply{Text: "Hello."})
	c := s.newConsole()
	c.send("typed ahead\r")
	c.await("typed ahead") // the terminal's own echo
	c.launch(s.command())
	s.wantPrompt(1, "typed ahead")
	if strings.Contains(c.written(), "\x1b[6n") {
		t.Error("Bubble Tea queried the terminal at start-up")
	}
}

func TestAPasteIsOneDraftThatOnlyALaterEnterSends(t *testing.T) {
	t.Parallel()
	text := strings.Repeat("a pasted line of text\r\n", 350) + "end"
	for name, paste := range map[string]string{"bare": text, "bracketed": "\x1b[200~" + text + "\x1b[201~"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSandbox(t)
			s.server.Queue(modelserver.Reply{Text: "Read."})
			c := s.start()
			for chunk := range slices.Chunk([]byte(paste), 500) {
				c.send(string(chunk))
			}
			c.await("351 lines")
			c.send("\r")
			s.wantPrompt(1, strings.ReplaceAll(text, "\r", ""))
		})
	}
}

func TestEachNewlineKeyBreaksTheLine(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.server.Queue(modelserver.Reply{Text: "Read."})
	c := s.start()
	c.send("a\x1b[13;2ub\x1b[27;5;13~c")
	c.await("  c")
	c.send("\n")
	c.until("a new row", func() bool { return c.caretRow() == "" })
	c.submit("d")
	s.wantPrompt(1, "a\nb\nc\nd")
}

func TestAnApprovalLeavesEnterToTheDraft(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	release := make(chan struct{})
	call := shellReply("touch ran")
	call.Text, call.Hold = "Working.", release
	s.server.Queue(call, modelserver.Reply{Text: "Understood."})
	c := s.start()
	c.submit("go")
	c.send("do not run it")
	c.await("do not run it")
	close(release)
	c.await("touch ran")
	c.send("\r")
	c.await("Enter choose")
	c.send("2")
	s.wantPrompt(2, "do not run it")
	if _, err := os.Stat(filepath.Join(s.dir, "ran")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the command ran: %v", err)
	}
}

func TestTheTrustQuestionTakesYButNotWhatWasTypedAhead(t *testing.T) {
	t.Parallel()
	for _, ahead := range []string{"", "y"} {
		s := newSandbox(t)
		s.configure(map[string]any{})
		s.server.Queue(modelserver.Reply{Text: "Hello."})
		c := s.newConsole()
		c.send(ahead)
		c.await(ahead)
		c.launch(s.command())
		c.await("Continue and trust this folder? [y/N]")
		c.await("Enter answer")
		c.send("y\r")
		c.awaitGone("[y/N]")
		c.submit("our turn")
		s.wantPrompt(1, ahead+"our turn")
	}
}

func TestAFirstPromptWaitsForTrustAndRunsOnce(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.configure(map[string]any{})
	s.server.Queue(modelserver.Reply{Text: "Hello."})
	c := s.start("--prompt", "first words")
	c.await("Enter answer")
	c.await("1 queued")
	c.send("y\r")
	c.await("Hello.")
	c.awaitGone("to interrupt")
	if s.wantPrompt(1, "first words"); len(s.server.Requests()) != 1 {
		t.Errorf("%d requests", len(s.server.Requests()))
	}
}

func TestTheEditorGetsTheDraftAndTheKeyboard(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	script := s.write("my editor.sh", `echo editing; read line; echo " $line" >> "$1"`)
	s.env = append(s.env, "EDITOR=false", "VISUAL=sh '"+script+"'")
	c := s.start()
	c.send("begun\x07")
	c.await("editing")
	c.send("and ended\r")
	c.await("❯ begun and ended")
	c.send("!")
	c.await("❯ begun and ended!")
}

func TestAMissingEditorIsNamedAndTheDraftStays(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.env = append(s.env, "EDITOR=no-such-editor")
	c := s.start()
	c.send("begun\x07")
	c.await(`"no-such-editor" was not found`)
	c.until("the draft", func() bool { return c.caretRow() == "❯ begun" })
}
