package terminal

import tea "github.com/charmbracelet/bubbletea"

// driver is the tea.Model around an App. It paints in place of Bubble Tea's
// renderer, which waits for a ticker and redraws all for each printed line.
type driver struct {
	terminal *Terminal
	app      App
}

// Init hands over the keys typed ahead before any command runs, so that nothing
// which the app shows later can take them for an answer.
func (d driver) Init() tea.Cmd {
	commands := d.app.Init()
	if len(d.terminal.ahead) > 0 {
		commands = append(commands, d.app.Update(d.terminal.ahead)...)
	}
	return d.step(commands)
}

func (d driver) Update(msg tea.Msg) (tea.Model, tea.Cmd) { return d, d.step(d.app.Update(msg)) }

func (driver) View() string { return "" }

func (d driver) step(commands []tea.Cmd) tea.Cmd {
	d.terminal.write(d.terminal.painter.Paint(d.app.Frame()))
	for i, command := range commands {
		commands[i] = func() (msg tea.Msg) {
			d.terminal.guard(func() { msg = command() })
			return msg
		}
	}
	return tea.Batch(commands...)
}
