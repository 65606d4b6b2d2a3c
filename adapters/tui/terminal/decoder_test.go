package terminal_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mirror/adapters/tui/terminal"
)

func decode(chunks ...string) (input terminal.Input) {
	var decoder terminal.Decoder
	for _, chunk := range chunks {
		input = append(input, decoder.Feed([]byte(chunk))...)
	}
	return append(input, decoder.Flush()...)
}

func TestSequencesDecodeTheSameWhereverTheyAreSplit(t *testing.T) {
	for sequence, want := range map[string]any{
		"\x1b[13;2u":                        terminal.Key{Name: "shift+enter"},
		"\x1b[27;2;13~":                     terminal.Key{Name: "shift+enter"},
		"\x1b[13;5u":                        terminal.Key{Name: "ctrl+enter"},
		"\x1b[27;5;13~":                     terminal.Key{Name: "ctrl+enter"},
		"\x1b[99;5u":                        terminal.Key{Name: "ctrl+c"},
		"\x1b[27u":                          terminal.Key{Name: "esc"},
		"\x1b":                              terminal.Key{Name: "esc"},
		"\x1bc":                             terminal.Key{Name: "alt+c"},
		"\x1bOQ":                            terminal.Key{Name: "f2"},
		"\x1b[A":                            terminal.Key{Name: "up"},
		"A":                                 terminal.Key{Name: "A", Text: "A"},
		"漢":                                 terminal.Key{Name: "漢", Text: "漢"},
		"\x1b[O":                            terminal.Focus(false),
		"\x1b]11;rgb:ffff/ffff/ffff\x1b\\":  terminal.Background{Dark: false},
		"\x1b]11;rgb:0000/0000/0000\a":      terminal.Background{Dark: true},
		"\x1b[200~a\r\n\x1b[1mb\r\x1b[201~": terminal.Paste("a\n\x1b[1mb\n"),
	} {
		for cut := range len(sequence) {
			if diff := cmp.Diff(terminal.Input{want}, decode(sequence[:cut], sequence[cut:])); diff != "" {
				t.Errorf("%q cut at %d:\n%s", sequence, cut, diff)
			}
		}
	}
}

func TestAPasteWithoutBracketsIsOnePasteWhateverItsChunks(t *testing.T) {
	text := strings.Repeat("a pasted line, é\r\n", 450)
	for _, size := range []int{19, 20, 500, 4096} {
		var chunks []string
		for chunk := range slices.Chunk([]byte(text), size) {
			chunks = append(chunks, string(chunk))
		}
		if diff := cmp.Diff(terminal.Input{terminal.Paste(strings.ReplaceAll(text, "\r", ""))}, decode(chunks...)); diff != "" {
			t.Errorf("chunks of %d:\n%s", size, diff)
		}
	}
}

func TestTypingIsNotTakenForAPaste(t *testing.T) {
	y, enter, esc := terminal.Key{Name: "y", Text: "y"}, terminal.Key{Name: "enter"}, terminal.Key{Name: "esc"}
	for name, test := range map[string]struct {
		chunks []string
		want   terminal.Input
	}{
		"a line with its Enter": {[]string{"y\r"}, terminal.Input{y, enter}},
		"Ctrl+J":                {[]string{"y", "\n"}, terminal.Input{y, terminal.Key{Name: "ctrl+j"}}},
		"a quick Escape, twice": {[]string{"\x1b\x1b"}, terminal.Input{esc, esc}},
	} {
		if diff := cmp.Diff(test.want, decode(test.chunks...)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}
