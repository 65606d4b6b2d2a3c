//go:build unix

package e2e

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// patience only bounds a test that is failing.
const patience = 30 * time.Second

// console is an emulated terminal that mirror runs on.
type console struct {
	t testing.TB
	// keyboard is the terminal's end, and device mirror's.
	keyboard, device *os.File
	process          *exec.Cmd
	changed, exited  chan struct{}

	mu       sync.Mutex
	emulator *vt.Emulator
	output   []byte
}

// start launches mirror on a new terminal, and waits until it is ready.
func (s *sandbox) start(args ...string) *console {
	s.t.Helper()
	c := s.newConsole()
	c.launch(s.command(args...))
	c.await("scripted")
	return c
}

// newConsole opens a terminal, on which keys can be typed before a launch.
func (s *sandbox) newConsole() *console {
	s.t.Helper()
	keyboard, device, err := pty.Open()
	if err != nil {
		s.t.Skipf("no pseudo-terminal: %v", err)
	}
	c := &console{t: s.t, keyboard: pollable(s.t, keyboard), device: device, changed: make(chan struct{}, 1), exited: make(chan struct{})}
	c.emulator = vt.NewEmulator(s.width, s.height)
	c.resize(s.width, s.height)
	go func() {
		_, _ = io.Copy(c.keyboard, c.emulator) // its answers to queries
		_, _ = io.Copy(io.Discard, c.emulator)
	}()
	go func() { _, _ = io.Copy(c, c.keyboard) }()
	s.t.Cleanup(func() {
		_, _ = c.keyboard.Close(), device.Close()
		if answers, ok := c.emulator.InputPipe().(io.Closer); ok {
			_ = answers.Close()
		}
	})
	return c
}

// pollable reopens a file so that Close interrupts a read, as a hang-up needs.
func pollable(t testing.TB, file *os.File) *os.File {
	t.Helper()
	syscall.ForkLock.Lock()
	defer syscall.ForkLock.Unlock()
	fd, err := syscall.Dup(int(file.Fd()))
	if err != nil {
		t.Fatal(err)
	}
	syscall.CloseOnExec(fd)
	_, _ = syscall.SetNonblock(fd, true), file.Close()
	return os.NewFile(uintptr(fd), file.Name())
}

func (c *console) launch(command *exec.Cmd) {
	c.t.Helper()
	command.Stdin, command.Stdout, command.Stderr = c.device, c.device, c.device
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := command.Start(); err != nil {
		c.t.Fatal(err)
	}
	c.process = command
	go func() {
		defer close(c.exited)
		_ = command.Wait() // wait reports the status
	}()
	c.t.Cleanup(func() { <-c.exited })
}

// Write takes mirror's output.
func (c *console) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.output = append(c.output, data...)
	select {
	case c.changed <- struct{}{}:
	default:
	}
	return c.emulator.Write(data)
}

// send types keys. Wait for their effect before sending a line break that is
// followed by text, or the two count as a paste.
func (c *console) send(keys string) {
	c.t.Helper()
	if _, err := c.keyboard.WriteString(keys); err != nil {
		c.t.Fatal(err)
	}
}

// submit types a short line, presses Enter, and waits for the composer to take it.
func (c *console) submit(line string) {
	c.t.Helper()
	c.send(line)
	c.until("the draft "+line, func() bool { return strings.Contains(c.caretRow(), line) })
	c.send("\r")
	c.until("an empty draft", func() bool { return !strings.Contains(c.caretRow(), line) })
}

func (c *console) resize(width, height int) {
	c.t.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.emulator.Resize(width, height)
	if err := pty.Setsize(c.device, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}); err != nil {
		c.t.Fatal(err)
	}
}

// until waits for output that makes a condition hold.
func (c *console) until(what string, holds func() bool) {
	c.t.Helper()
	for deadline := time.After(patience); !holds(); {
		select {
		case <-c.changed:
		case <-deadline:
			c.t.Fatalf("never saw %s; the screen is:\n%s", what, c.screen())
		}
	}
}

// await waits for text on the screen or in the scrollback.
func (c *console) await(text string) {
	c.t.Helper()
	c.until(text, func() bool { return strings.Contains(c.screen(), text) || strings.Contains(c.everything(), text) })
}

// awaitGone waits for text to leave the screen.
func (c *console) awaitGone(text string) {
	c.t.Helper()
	c.until("the end of "+text, func() bool { return !strings.Contains(c.screen(), text) })
}

// wait returns mirror's exit code.
func (c *console) wait() int {
	c.t.Helper()
	select {
	case <-c.exited:
	case <-time.After(patience):
		c.t.Fatalf("mirror did not exit; the screen is:\n%s", c.screen())
	}
	return c.process.ProcessState.ExitCode()
}

func (c *console) screen() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.emulator.String()
}

// everything is the scrollback and then the screen.
func (c *console) everything() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	var all strings.Builder
	for _, line := range c.emulator.Scrollback().Lines() {
		all.WriteString(line.String() + "\n")
	}
	return all.String() + c.emulator.String()
}

// written is every byte that mirror has written.
func (c *console) written() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return string(c.output)
}

func (c *console) cursor() uv.Position {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.emulator.CursorPosition()
}

// caretRow is the row that the cursor is on.
func (c *console) caretRow() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return strings.TrimRight(strings.Split(c.emulator.String(), "\n")[c.emulator.CursorPosition().Y], " ")
}
