package dialog

import (
	"slices"
	"strings"

	"mirror/adapters/tui/rows"
	"mirror/adapters/tui/terminal"
	"mirror/domain/plaintext"
	"mirror/ports"
)

const (
	listHeight    = 12
	previewHeight = 6
)

// picker is a searchable list or checklist. With no choices it shows its detail alone.
type picker struct {
	question ports.Question
	detail   pager
	search   field
	list     List
	// searched is the lower-case text of each choice, made at the first search.
	searched []string
	// answered is the value of the last answer.
	answered string
}

func (p *picker) update(question ports.Question) {
	if p.detail.draw == nil || question.Detail != p.question.Detail {
		p.detail = prosePager(question.Detail)
	}
	p.question, p.searched = question, nil
	p.list.Boxes = question.Kind == ports.Toggle
	value := question.Value
	if current, chosen := p.list.Current(); chosen && (value == "" || value == p.answered) {
		value = current.Value // the user may have moved on since the answer
	}
	p.list.Set(p.matches(), value)
}

// matches keeps the choices that hold every word of the search, in their order.
func (p *picker) matches() []ports.Choice {
	words := strings.Fields(strings.ToLower(p.search.Text()))
	if p.question.Live || len(words) == 0 {
		return p.question.Choices
	}
	if p.searched == nil {
		for _, c := range p.question.Choices {
			p.searched = append(p.searched, strings.ToLower(c.Value+" "+c.Label+" "+c.Detail+" "+c.Group))
		}
	}
	found := make([]ports.Choice, 0, len(p.searched))
	for i, text := range p.searched {
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) {
			found = append(found, p.question.Choices[i])
		}
	}
	return found
}

func (p *picker) searchable() bool { return p.question.Live || len(p.question.Choices) > 0 }

func (p *picker) press(key terminal.Key) Result {
	_, chosen := p.list.Current()
	paging := strings.HasPrefix(key.Name, "pg") || !chosen
	switch {
	case key.Name == "enter", key.Name == "space" && p.list.Boxes && p.search.Empty():
		if chosen || !p.searchable() {
			return answer(p.reply(), ports.KeyEnter)
		}
	case paging && p.detail.press(key.Name), p.list.Press(key.Name):
	default:
		return p.edit(func() { p.search.press(key) })
	}
	return Result{}
}

func (p *picker) paste(text string) Result { return p.edit(func() { p.search.paste(text) }) }

func (p *picker) edit(change func()) Result {
	if !p.searchable() {
		return Result{}
	}
	before := p.search.Text()
	change()
	text := p.search.Text()
	if text == before {
		return Result{}
	}
	p.list.Set(p.matches(), text)
	if p.question.Live {
		return answer(p.reply(), ports.KeyQuery)
	}
	return Result{}
}

func (p *picker) reply() ports.Answer {
	current, _ := p.list.Current()
	p.answered = current.Value
	return ports.Answer{Value: current.Value, Text: p.search.Text()}
}

func (p *picker) view(space Space) View {
	view := View{Rows: slices.Concat(title(p.question.Title, space), p.tabs(space))}
	room := func() int { return space.Height - len(view.Rows) }
	if !p.searchable() {
		view.Rows = append(view.Rows, p.detail.view(space, room())...)
		return view
	}
	view.Rows = append(view.Rows, p.detail.view(space, room()-min(len(p.question.Choices)+2, listHeight, room()*2/3+1))...)
	if len(view.Rows) > 1 && room() > roomy {
		view.Rows = append(view.Rows, "")
	}
	p.search.addTo(&view, space.Theme.Muted.Render("Search:")+" ", "", space, 1)

	current, chosen := p.list.Current()
	if !chosen {
		view.Rows = append(view.Rows, space.Theme.Muted.Render("  Nothing matches"))
		return view
	}
	preview := p.preview(current, space, min(previewHeight, room()/3))
	space.Height = min(room()-len(preview), max(listHeight, space.Height/2))
	view.Rows = slices.Concat(view.Rows, p.list.View(space), preview)
	return view
}

func (p *picker) preview(choice ports.Choice, space Space, height int) []string {
	if choice.Preview == "" || height < 2 {
		return nil
	}
	const bytesPerCell = 4
	lines := prose(choice.Preview[:min(len(choice.Preview), height*space.Width*bytesPerCell)], space.Width)
	if len(lines) >= height {
		lines = append(lines[:height-2], clip(lines[height-2]+" "+space.Theme.Ellipsis, space.Width, space))
	}
	for i, line := range lines {
		lines[i] = space.Theme.Muted.Render(line)
	}
	return slices.Insert(lines, 0, "")
}

func (p *picker) tabs(space Space) []string {
	if len(p.question.Tabs) == 0 {
		return nil
	}
	var row strings.Builder
	for i, tab := range p.question.Tabs {
		if tab = plaintext.Line(tab); i == p.question.Tab {
			row.WriteString(space.Theme.Selected.Render("[" + tab + "]"))
		} else {
			row.WriteString(" " + space.Theme.Muted.Render(tab) + " ")
		}
		row.WriteString(" ")
	}
	return rows.Wrap(strings.TrimRight(row.String(), " "), space.Width, "", "")
}

func (p *picker) hints() []ports.KeyHint {
	switch {
	case !p.searchable():
		return []ports.KeyHint{{Key: "esc", Label: "close"}}
	case p.list.Boxes:
		return []ports.KeyHint{{Key: "enter", Label: "toggle"}, {Key: "esc", Label: "close"}}
	}
	return []ports.KeyHint{{Key: "enter", Label: "select"}, {Key: "esc", Label: "close"}}
}
