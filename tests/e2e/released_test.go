//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mirror/tests/modelserver"
)

// The files in testdata/first-release were written by the first version. Never
// change them: when a format changes, add a migration and another folder.
func TestWhatTheFirstVersionStoredStillOpens(t *testing.T) {
	s := newSandbox(t)
	home := filepath.Join(s.home, ".mirror")
	identical(t, os.RemoveAll(home), nil)
	identical(t, os.CopyFS(home, os.DirFS("testdata/first-release")), nil)
	s.server.Queue(modelserver.Reply{Text: "ok"})

	got := s.run("", "--conversation-id", "15f93b73-ae61-4313-ab66-205ee1c9bfb7", "--allow-foreign-workspace", "run", "next")

	got.expect(t, 0, "ok\n")
	identical(t, strings.Contains(got.Err, "damaged"), false)
	messages := s.server.Await(1).Messages
	for i, want := range []string{"Zoë says hello", "Result was: Edited a.txt.", "sh cat a.txt", "Running it.", "one\n2\n", "Result was: one"} {
		if !strings.Contains(messages[i].Text, want) {
			t.Errorf("message %d is %q, want %q in it", i, messages[i].Text, want)
		}
	}
	for want, args := range map[string][]string{"Tests run with make check": {"run", "/memory"}, "light": {"config"}} {
		if got := s.run("", args...); !strings.Contains(got.Out, want) {
			t.Errorf("%v gave %+v, want %q", args, got, want)
		}
	}

	c := s.start()
	c.await("trust this folder")
	c.send("y\r")
	c.awaitGone("trust this folder")
	c.send("\x12Zo")
	c.await("Zoë says hello")
}
