//go:build unix

package terminal_test

import (
	"bytes"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/term"
	"github.com/creack/pty"

	"mirror/adapters/tui/terminal"
)

// crashing is an app that dies, in the way that it names, at its first message.
type crashing string

func (crashing) Init() []tea.Cmd { return nil }

func (crashing) Frame() terminal.Frame { return terminal.Frame{Hold: true} }

func (c crashing) Update(tea.Msg) []tea.Cmd {
	if c == "panic: update" {
		panic("update")
	}
	if c == "panic: elsewhere" {
		go panic("elsewhere")
		return nil
	}
	return []tea.Cmd{func() tea.Msg { panic("command") }}
}

func TestACrashRestoresTheTerminal(t *testing.T) {
	const variable = "TERMINAL_TEST_CRASH"
	if way := os.Getenv(variable); way != "" {
		screen, err := terminal.Open(os.Stdin, os.Stdin, true)
		if err == nil {
			if way == "panic: elsewhere" {
				screen.StartRescuer()
			}
			err = screen.Run(t.Context(), crashing(way))
		}
		t.Fatal("no crash: ", err)
	}
	for _, way := range []string{"panic: update", "panic: command", "panic: elsewhere"} {
		keyboard, device, err := pty.Open()
		if err != nil {
			t.Skipf("no pseudo-terminal: %v", err)
		}
		t.Cleanup(func() { _, _ = keyboard.Close(), device.Close() })
		sane := exec.CommandContext(t.Context(), "stty", "sane")
		if sane.Stdin = device; sane.Run() != nil {
			t.Skip("no stty")
		}
		before, _ := term.GetState(device.Fd())
		var stderr bytes.Buffer
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+t.Name())
		child.Env, child.Stdin, child.Stderr = append(os.Environ(), variable+"="+way), device, &stderr
		_ = child.Run()
		if after, err := term.GetState(device.Fd()); err != nil || !reflect.DeepEqual(before, after) || !strings.Contains(stderr.String(), way) {
			t.Errorf("%s: the modes are %v (%v), not %v, after:\n%s", way, after, err, before, &stderr)
		}
	}
}
