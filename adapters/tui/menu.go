package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"mirror/adapters/tui/dialog"
	"mirror/domain/plaintext"
	"mirror/ports"
)

// longestCommand bounds how much of the draft is read to look for a command.
const longestCommand = 128

// menu suggests an end for the word at the caret: a command, or what a trigger offers.
type menu struct {
	// word is what the suggestions are for, and trigger its first character.
	word, trigger string
	list          dialog.List
	// note explains an empty palette.
	note string
	// seq is the request that will fill the list.
	seq int
}

func (m *menu) complete(event ports.Completed) {
	if event.Seq == m.seq {
		m.list.Set(event.Choices, "")
	}
}

// menuWord is the word at the caret. One with a slash counts only as the whole draft.
func (w *workspace) menuWord() string {
	word, first := w.draft.Word()
	if strings.HasPrefix(word, "/") && (!first || w.draft.Head(longestCommand) != word) {
		return ""
	}
	return word
}

// suggest brings the menu up to date with the draft.
func (w *workspace) suggest() {
	word := w.menuWord()
	if word == w.menu.word {
		return
	}
	_, size := utf8.DecodeRuneInString(word)
	trigger, query := word[:size], word[size:]
	next := menu{word: word, trigger: trigger}
	if source, found := w.registry.Triggers[trigger]; found {
		if trigger == w.menu.trigger {
			next.list = w.menu.list // it stays until the next one comes, so nothing flickers
		}
		next.seq = w.complete(source, query)
	} else if trigger == "/" && len(w.registry.Commands) > 0 {
		matches := matchCommands(w.registry.Commands, query)
		next.list.Set(matches, "")
		if _, known := w.command(query); len(matches) == 0 && !known {
			next.note = fmt.Sprintf("No commands match %q", word)
		}
	}
	w.menu = next
}

// dismissMenu closes the menu until the word changes.
func (w *workspace) dismissMenu() { w.menu = menu{word: w.menuWord()} }

// pressMenu reports whether the menu took the key.
func (w *workspace) pressMenu(key string) bool {
	if key == "enter" || key == "tab" {
		w.suggest()
	}
	choice, open := w.menu.list.Current()
	switch {
	case !open:
		return false
	case key == "esc":
		w.dismissMenu()
	case key != "enter" && key != "tab":
		return w.menu.list.Press(key)
	case w.menu.trigger != "/":
		w.draft.ReplaceWord(w.menu.trigger + strings.TrimPrefix(choice.Value, w.menu.trigger) + " ")
	default:
		w.chooseCommand(choice.Value, key == "enter")
	}
	return true
}

func (w *workspace) chooseCommand(name string, run bool) {
	command, _ := w.command(name)
	if typed, _ := w.command(w.menu.word[1:]); run && (typed.Hidden || typed.Name == name) {
		w.submit()
	} else if run && !command.Edit && !strings.HasPrefix(command.Usage, "<") {
		w.draft.Set("/" + name)
		w.submit()
	} else {
		w.draft.Set("/" + name + " ")
	}
}

func (w *workspace) command(name string) (ports.CommandInfo, bool) {
	for _, command := range w.registry.Commands {
		if command.Name == name || slices.Contains(command.Aliases, name) {
			return command, true
		}
	}
	return ports.CommandInfo{}, false
}

// argumentHint is the usage of the command in the draft, until an argument is typed.
func (w *workspace) argumentHint() string {
	line, slash := strings.CutPrefix(w.draft.Head(longestCommand), "/")
	name, spaced := strings.CutSuffix(line, " ")
	if !slash || !spaced {
		return ""
	}
	command, _ := w.command(name)
	return plaintext.Line(command.Usage)
}

// matchCommands lists the commands that query names, then those that it begins,
// then those that hold it. In each, the essential ones come first.
func matchCommands(commands []ports.CommandInfo, query string) []ports.Choice {
	query = strings.ToLower(query)
	tests := []func(name, query string) bool{strings.EqualFold, strings.HasPrefix, strings.Contains}
	ranks := make([][]ports.Choice, len(tests))
	for _, command := range commands {
		names := append([]string{command.Name}, command.Aliases...)
		rank := slices.IndexFunc(tests, func(test func(string, string) bool) bool {
			return slices.ContainsFunc(names, func(name string) bool { return test(name, query) })
		})
		if rank >= 0 && !command.Hidden {
			ranks[rank] = append(ranks[rank], ports.Choice{Value: command.Name, Label: "/" + command.Name, Detail: command.Summary})
		}
	}
	essentials := ports.EssentialCommands()
	slices.Reverse(essentials)
	for _, rank := range ranks {
		slices.SortFunc(rank, func(a, b ports.Choice) int {
			return cmp.Or(slices.Index(essentials, b.Value)-slices.Index(essentials, a.Value), strings.Compare(a.Value, b.Value))
		})
	}
	return slices.Concat(ranks...)
}
