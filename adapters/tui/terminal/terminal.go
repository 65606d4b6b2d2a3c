// Package terminal runs a Bubble Tea program inline on a terminal, and closes the
// gaps of Bubble Tea v1: it never waits on a query, decodes extended keys, keeps
// the real cursor on the caret, and paints each frame at once.
package terminal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"

	"mirror/adapters/tui/terminal/early"
)

func init() { early.Restore() }

// The modes are bracketed paste, focus reports, both encodings of extended keys,
// and a saved window title.
const (
	modesOn  = "\x1b[?2004h\x1b[?1004h\x1b[>4;1m\x1b[>1u\x1b[22;2t"
	modesOff = "\x1b[23;2t\x1b[<u\x1b[>4m\x1b[?1004l\x1b[?2004l\x1b[m\x1b[?25h"
)

// answerTime is how long a terminal may take to answer a query.
const answerTime = 100 * time.Millisecond

// ErrNoTerminal reports that input or output is redirected.
var ErrNoTerminal = errors.New("standard input and output must be a terminal")

// App is a Bubble Tea model that draws frames. Beside its own messages it gets
// Input, Size and Closed.
type App interface {
	Init() []tea.Cmd
	Update(tea.Msg) []tea.Cmd
	// Frame is called after each update, and once more as the program ends.
	Frame() Frame
}

// Size is the terminal's size in cells.
type Size struct{ Width, Height int }

// Closed says that the terminal has gone away.
type Closed struct{}

// Terminal is a terminal in raw mode.
type Terminal struct {
	in, out  *os.File
	painter  Painter
	program  *tea.Program
	keyboard *keyboard
	asked    time.Time
	// ahead is what was typed before the launch.
	ahead Input

	mu sync.Mutex
	// cooked is the state to go back to. It is nil while the terminal is in it.
	cooked *term.State
}

// Open takes over the terminal. A plain one gets no control sequences.
func Open(in, out *os.File, plain bool) (*Terminal, error) {
	if !term.IsTerminal(in.Fd()) || !term.IsTerminal(out.Fd()) {
		return nil, ErrNoTerminal
	}
	t := &Terminal{in: in, out: out, painter: Painter{Plain: plain}}
	if err := t.enter(); err != nil {
		return nil, err
	}
	t.ahead = typedAhead(t.waiting())
	if !plain {
		t.asked = time.Now()
		t.write(ansi.RequestBackgroundColor)
	}
	return t, nil
}

// Size asks for the terminal's size. One that has none counts as 80x24.
func (t *Terminal) Size() Size {
	width, height, err := term.GetSize(t.out.Fd())
	if err != nil || width == 0 || height == 0 {
		return Size{80, 24}
	}
	return Size{width, height}
}

// Run drives the app until it quits or ctx ends, and restores the terminal.
func (t *Terminal) Run(ctx context.Context, app App) error {
	defer t.leave()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	t.program = tea.NewProgram(driver{t, app}, tea.WithContext(ctx), tea.WithInput(nil), tea.WithOutput(t.out),
		tea.WithoutRenderer(), tea.WithoutSignalHandler(), tea.WithoutCatchPanics())
	if err := t.listen(); err != nil {
		return err
	}
	t.spawn(func() { t.watchSize(ctx) })
	t.spawn(func() { t.standBy(ctx) })

	_, err := t.program.Run()
	app.Update(Closed{})
	t.write(t.painter.Paint(app.Frame()))
	// An answer that came after the exit would be typed into the shell.
	select {
	case <-t.keyboard.answered:
	case <-time.After(time.Until(t.asked.Add(answerTime))):
	}
	t.keyboard.stop()
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// Exec lends the terminal to a program, such as an editor. Call it from Update.
func (t *Terminal) Exec(command *exec.Cmd) error {
	t.keyboard.stop()
	t.write(t.painter.Paint(Frame{Size: t.Size()}))
	t.leave()
	command.Stdin, command.Stdout, command.Stderr = t.in, t.out, t.out
	return errors.Join(command.Run(), t.enter(), t.listen())
}

func (t *Terminal) listen() error {
	reader, err := uv.NewCancelReader(t.in)
	if err != nil {
		return fmt.Errorf("read the terminal: %w", err)
	}
	t.keyboard = startKeyboard(reader, t.spawn, t.program.Send)
	return nil
}

func (t *Terminal) enter() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	cooked, err := term.MakeRaw(t.in.Fd())
	if err != nil {
		return fmt.Errorf("put the terminal in raw mode: %w", err)
	}
	t.cooked = cooked
	if !t.painter.Plain {
		t.write(modesOn)
	}
	return nil
}

func (t *Terminal) leave() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.cooked == nil {
		return
	}
	if !t.painter.Plain {
		t.write(modesOff)
	}
	_ = term.Restore(t.in.Fd(), t.cooked) // fails only if the terminal has gone
	t.cooked = nil
}

// write drops errors: the keyboard reports a terminal that has gone.
func (t *Terminal) write(text string) {
	if text != "" {
		_, _ = t.out.WriteString(text)
	}
}

// guard runs work, and restores the terminal if it panics.
func (t *Terminal) guard(work func()) {
	finished := false
	defer func() {
		if !finished {
			t.leave()
		}
	}()
	work()
	finished = true
}

func (t *Terminal) spawn(work func()) { go t.guard(work) }
