// Package todo is the checklist of a conversation.
package todo

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"mirror/domain/plaintext"
)

const maxItems, maxText = 100, 300

// List is in the stored format. Its methods never change a copy of it.
type List struct {
	Items []Item `json:"items,omitempty"`
}

// Item is one task.
type Item struct {
	ID   int    `json:"id"`
	Text string `json:"text"`
	Done bool   `json:"done,omitzero"`
}

// Add puts a task at the end.
func (l *List) Add(text string) error {
	switch text = strings.TrimSpace(plaintext.Line(text)); {
	case text == "":
		return errors.New("add needs the text of a task")
	case utf8.RuneCountInString(text) > maxText:
		return fmt.Errorf("a task has at most %d characters: shorten it", maxText)
	case len(l.Items) >= maxItems:
		return fmt.Errorf("the list is full at %d tasks: clear it first", maxItems)
	}
	l.Items = append(slices.Clip(l.Items), Item{ID: len(l.Items) + 1, Text: text})
	return nil
}

// Toggle marks a task as done, or as open again.
func (l *List) Toggle(id int) error {
	if id < 1 || id > len(l.Items) {
		return fmt.Errorf("toggle needs the id of a task.\n%s", l)
	}
	l.Items = slices.Clone(l.Items)
	l.Items[id-1].Done = !l.Items[id-1].Done
	return nil
}

// Open returns the tasks that are not done.
func (l List) Open() []Item {
	return slices.DeleteFunc(slices.Clone(l.Items), func(item Item) bool { return item.Done })
}

func (l List) String() string {
	if len(l.Items) == 0 {
		return "There are no tasks."
	}
	lines := make([]string, len(l.Items))
	for i, item := range l.Items {
		lines[i] = item.String()
	}
	return strings.Join(lines, "\n")
}

func (i Item) String() string {
	mark := " "
	if i.Done {
		mark = "x"
	}
	return fmt.Sprintf("[%s] #%d %s", mark, i.ID, i.Text)
}
