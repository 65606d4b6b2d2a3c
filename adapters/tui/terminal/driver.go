package terminal

import tea "github.com/charmbracelet/bubbletea"

// driver is the tea.Model around an App. It paints in place of Bubble Tea's
// renderer, which waits for a ticker and redraws all for each printed line.
type driver struct {
	terminal *Terminal
	app      App
}

func (d driver) Init() tea.Cmd { return d.step(d.app.Init()) }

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
