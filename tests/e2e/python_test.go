//go:build unix

package e2e

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"mirror/tests/pythontest"
)

// tetheredExtension holds a pipe open for as long as its process lives. Its command jams the interpreter.
const tetheredExtension = `
from prompt_toolkit.widgets import Label
from mirror.cli import actions, commands, extension

tether = open("tether", "wb", buffering=0)

def jam(*_):
    tether.write(b"j")
    sum(range(1 << 62))

class Tethered(extension.Extension):
    @classmethod
    def id(cls): return "tethered"
    def slash_commands(self): return [commands.CommandDef("jam", "", jam), commands.CommandDef("hi", "", lambda *_: actions.ShowText("hello"))]
    def render(self, state, _): return Label(f"{state.layout.columns} columns")
`

func withTetheredExtension(t *testing.T) (*sandbox, *os.File) {
	python := pythontest.Find(t)
	s := newSandbox(t)
	s.env = append(s.env, pythontest.Variable+"="+python)
	s.write(".mirror/extensions/tethered/extension.py", tetheredExtension)
	s.write("json.py", "raise SystemExit('the host imported a file of the project')")
	path := filepath.Join(s.dir, "tether")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	tether, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tether.Close() })
	_ = tether.SetReadDeadline(time.Now().Add(time.Minute)) // only turns a hang into a failure
	return s, tether
}

func TestAJammedPythonHostHoldsUpNoKeyAndDoesNotOutliveMirror(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			s, tether := withTetheredExtension(t)
			c := s.start("--trust-extensions")
			c.await("77 columns")
			c.resize(60, 24)
			c.await("57 columns")
			c.submit("/jam")
			if _, err := tether.Read(make([]byte, 1)); err != nil {
				t.Fatal(err)
			}
			c.send("still typing")
			c.await("still typing")
			_ = c.process.Process.Signal(signal)
			if _, err := io.ReadAll(tether); err != nil {
				t.Fatalf("the host is still there: %v", err)
			}
		})
	}
}

func TestARunUsesAPythonExtensionOnlyWithConsent(t *testing.T) {
	t.Parallel()
	s, _ := withTetheredExtension(t)
	if refused := s.run("", "run", "/status"); !strings.Contains(refused.Err, "Extension tethered is new or has changed, so it is off") {
		t.Fatalf("got %+v", refused)
	}
	if _, err := os.Stat(filepath.Join(s.home, ".mirror", "python")); err == nil {
		t.Fatal("Python was set up with no extension enabled")
	}
	s.run("", "--trust-extensions", "run", "/hi").expect(t, 0, "hello\n")
}
