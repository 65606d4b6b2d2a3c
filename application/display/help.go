package display

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"mirror/domain/keymap"
	"mirror/ports"
)

// Topic is a part of the help.
type Topic struct {
	Title string
	Rows  []Row
}

// Row is a command or a key, in each of its spellings.
type Row struct {
	Names   []string
	Summary string
}

func (d *display) help(_ context.Context, w ports.Workspace, _ string) error {
	enabled := slices.DeleteFunc(w.Extensions(), func(e ports.Extension) bool { return !w.Enabled(e.Name) })
	// Names longer than this stand above their summary, so that rows fit 80 columns.
	const column = 28
	var text strings.Builder
	for _, topic := range slices.Concat(Commands(enabled), Keys(enabled, d.keymap(w))) {
		text.WriteString("\n" + topic.Title + "\n")
		for _, row := range topic.Rows {
			names := strings.Join(row.Names, ", ")
			if len(names) > column {
				names += "\n" + strings.Repeat(" ", 2+column)
			}
			fmt.Fprintf(&text, "  %-*s  %s\n", column, names, row.Summary)
		}
	}
	w.Emit(ports.Notice{Text: strings.TrimSpace(text.String())})
	return nil
}

// Commands lists the visible commands of the extensions, by group.
func Commands(extensions []ports.Extension) []Topic {
	topics := []Topic{{Title: "Conversation"}, {Title: "Workspaces"}, {Title: "Tasks"}, {Title: "Model"}, {Title: "Context"}, {Title: screenGroup}, {Title: "Settings"}, {Title: "Extensions"}, {Title: "Other"}}
	for _, extension := range extensions {
		for _, command := range extension.Commands {
			var names []string
			if !command.Hidden {
				names = append(names, strings.TrimSpace("/"+command.Name+" "+command.Usage))
				for _, alias := range command.Aliases {
					names = append(names, "/"+alias)
				}
			}
			if command.Prefix != "" {
				names = append(names, command.Prefix+command.Usage)
			}
			at := slices.IndexFunc(topics, func(t Topic) bool { return t.Title == command.Group || t.Title == "Other" })
			topics[at].add(names, command.Summary)
		}
	}
	return slices.DeleteFunc(topics, func(t Topic) bool { return t.Rows == nil })
}

// Keys lists the keys in force. The keymap's win over those of extensions, and
// both over the composer's own.
func Keys(extensions []ports.Extension, keys keymap.Keymap) []Topic {
	actions, editing := Topic{Title: "Keys"}, Topic{Title: "Editing"}
	for _, binding := range keys {
		var names []string
		for _, sequence := range binding.Keys {
			names = append(names, sequence.String())
		}
		actions.add(names, binding.Summary)
	}
	var claimed []string
	free := func(candidates ...string) (names []string) {
		for _, key := range candidates {
			if !keys.Takes(key) && !slices.Contains(claimed, key) {
				names, claimed = append(names, keymap.Sequence{key}.String()), append(claimed, key)
			}
		}
		return names
	}
	for _, extension := range extensions {
		for _, binding := range extension.Keys {
			actions.add(free(binding.Key), binding.Summary)
		}
	}
	editing.add(free("up", "down"), "Move by rows, then through earlier prompts")
	editing.add(free("ctrl+a", "ctrl+e"), "Go to the start or end of the line")
	editing.add(free("alt+b", "alt+f"), "Go back or forward a word")
	editing.add(free("ctrl+w", "alt+d"), "Cut the word before or after the caret")
	editing.add(free("ctrl+u", "ctrl+k"), "Cut to the start or end of the line")
	editing.add(free("alt+y"), "Put back what was cut")
	return []Topic{actions, editing}
}

func (t *Topic) add(names []string, summary string) {
	if last := len(t.Rows) - 1; last >= 0 && t.Rows[last].Summary == summary {
		t.Rows[last].Names = append(t.Rows[last].Names, names...)
	} else if len(names) > 0 {
		t.Rows = append(t.Rows, Row{names, summary})
	}
}
