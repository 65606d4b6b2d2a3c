package rows_test

import (
	"slices"
	"testing"

	"mirror/adapters/tui/rows"
)

func TestRowsFitAndStandAlone(t *testing.T) {
	const open, end = "\x1b]8;;https://a.test\x1b\\", "\x1b]8;;\x1b\\"
	for name, c := range map[string]struct{ got, want []string }{
		"words":           {rows.Wrap("one two  three\n\n four", 9, "- ", "  "), []string{"- one two", "  three", "  ", "   four"}},
		"long word":       {rows.Wrap("a bcdefgh", 4, "", ""), []string{"a", "bcde", "fgh"}},
		"wide characters": {rows.Wrap("a 漢字漢字", 5, "", ""), []string{"a 漢", "字漢", "字"}},
		"clusters":        {rows.Break("e\u0301e\u0301👩‍💻", 3), []string{"e\u0301e\u0301", "👩‍💻"}},
		"style":           {rows.Wrap("\x1b[1mab cd\x1b[m e", 4, "", ""), []string{"\x1b[1mab\x1b[m", "\x1b[1mcd\x1b[m e"}},
		"link":            {rows.Break(rows.Link("abcd", "https://a.test"), 2), []string{open + "ab" + end, open + "cd" + end}},
		"spaces and tabs": {rows.Break("ab\tc  d", 5), []string{"ab   ", "   c ", " d"}},
		"no room":         {rows.Wrap("abc", 2, "- ", "  "), []string{"ab", "c"}},
		"no width":        {rows.Wrap("a漢", 0, "", ""), []string{"a", "漢"}},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("%s: got %q, want %q", name, c.got, c.want)
		}
	}
}

func TestOnlyPlainAddressesBecomeLinks(t *testing.T) {
	for _, address := range []string{"javascript:alert(1)", "https://a.test/\x1b]0;x", "https://a.test/?\u009c", "mailto:\u009b", "relative"} {
		if got := rows.Link("x", address); got != "x" {
			t.Errorf("%q gave %q", address, got)
		}
	}
	if got, want := rows.FileLink("x", "/repo", "a b\a.go"), "\x1b]8;;file:///repo/a%20b%07.go\x1b\\x\x1b]8;;\x1b\\"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
