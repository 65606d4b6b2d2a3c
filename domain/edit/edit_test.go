package edit_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"mirror/domain/edit"
)

func editor() edit.Editor {
	return edit.Editor{Decompose: strings.NewReplacer("\u00a0", " ", "ﬁ", "fi", "é", "e\u0301").Replace}
}

func TestAnEditKeepsAllElseAboutTheText(t *testing.T) {
	for name, c := range map[string]struct{ content, old, next, want string }{
		"CRLF":                    {"a\r\nb\r\nc\r\n", "b\nc", "b\nx\ny\nc", "a\r\nb\r\nx\r\ny\r\nc\r\n"},
		"CRLF within a line":      {"a\r\nb\r\n", "b", "b\nc", "a\r\nb\r\nc\r\n"},
		"CRLF in the last line":   {"a\r\nb", "b", "b\nc", "a\r\nb\r\nc"},
		"CRLF quoted":             {"a\r\nb\r\n", "a\r\nb", "a\r\nx\nb", "a\r\nx\r\nb\r\n"},
		"mixed endings":           {"a\nb\r\nc\nd\r\n", "a\nb\nc\nd", "A\nb\nb2\nc\nD", "A\nb\r\nb2\r\nc\nD\r\n"},
		"a deleted line":          {"a\r\nb\nc\r\n", "a\nb\nc\n", "a\nc\n", "a\r\nc\r\n"},
		"BOM":                     {"\uFEFFname\nZoë\n", "name", "id,name", "\uFEFFid,name\nZoë\n"},
		"BOM quoted":              {"\uFEFFa\n", "\uFEFFa", "b", "\uFEFFb\n"},
		"Latin-1":                 {"caf\xe9 = 1\n", "caf\uFFFD = 1", "caf\uFFFD = 2", "caf\xe9 = 2\n"},
		"quotes and dashes":       {"“a” – b’s\n", `"a" - b's`, `"a" - c's`, "“a” – c’s\n"},
		"compatible characters":   {"ﬁn\u00a0é = 1\n", "fin e\u0301 = 1", "fin e\u0301 = 2", "ﬁn\u00a0é = 2\n"},
		"trailing space left out": {"a  \nb \nc\n", "a\nb\nc", "a\nB\nc", "a  \nB \nc\n"},
		"trailing space made up":  {"a\nb\n", "a  \nb", "a  x\nb", "a  x\nb\n"},
		"an exact match wins":     {"“a”\n\"a\"\n", `"a"`, "b", "“a”\nb\n"},
		"spaces for a tab":        {"all:\n\tcc a.c\n", "all:\n    cc a.c\n", "all:\n    cc b.c\n    strip b\n", "all:\n\tcc b.c\n\tstrip b\n"},
		"an odd width for a tab":  {"all:\n\tcc\n", "     cc", "     cc\n     ld", "all:\n\tcc\n\tld\n"},
		"deeper tabs":             {"{\n\tif a {\n\t}\n}", "  if a {\n  }", "  if a {\n    b()\n  }", "{\n\tif a {\n\t\tb()\n\t}\n}"},
		"tabs for spaces":         {"a:\n    b\n", "\tb", "\tb:\n\t\tc", "a:\n    b:\n        c\n"},
		"a dedented block":        {"def f():\n    if a:\n        b\n", "if a:\n    b", "if a:\n    b\n\nc", "def f():\n    if a:\n        b\n\n    c\n"},
		"a bare first line":       {"\tif a {\n\t\tb\n\t}\n", "if a {\n        b\n    }", "if c {\n        b\n    }\n    d", "\tif c {\n\t\tb\n\t}\n\td\n"},
		"no final newline":        {"a\n\tb", "    b\n", "    c\n", "a\n\tc"},
		"dollar signs":            {"a\n", "a", "$1 $&", "$1 $&\n"},
	} {
		got, count, err := editor().Apply(c.content, edit.Change{Old: c.old, New: c.next})
		if got != c.want || count != 1 || err != nil {
			t.Errorf("%s: got %q, %d, %v; want %q", name, got, count, err, c.want)
		}
	}
}

func TestReplacingAllFollowsEachLinesEnding(t *testing.T) {
	got, count, err := editor().Apply("x x\r\nx\nx", edit.Change{Old: "x", New: "a\nb", All: true})
	if want := "a\r\nb a\r\nb\r\na\nb\na\nb"; got != want || count != 4 || err != nil {
		t.Errorf("got %q, %d, %v; want %q", got, count, err, want)
	}
}

func TestAnUnclearEditIsRefusedWithTheNextStep(t *testing.T) {
	for _, c := range []struct{ content, old, next, want string }{
		{"b\na\na\n", "a", "b", "2 times, first at line 2"},
		{"aaa", "aa", "b", "2 times"},
		{"a", "", "b", "old_string is empty"},
		{"a", "a", "a", "the same"},
		{"a\r\n", "a\r\n", "a\n", "use bash to convert"},
		{"ﬁ", "f", "g", "not in the file"},
		{"\tx\n\t\tx\n", "    x", "    y", "not in the file"},
		{"if a:\n    b\nc\n", "if a:\n    b\n    c", "d", "nearest text starts at line 1"},
		{"one\nreturn total + 1\nend\n", "return totl + 1", "x", "line 2:\nreturn total + 1"},
		{"a \xe9 b\n", "a \uFFFD b", "A \uFFFD B", "not UTF-8"},
	} {
		if got, _, err := editor().Apply(c.content, edit.Change{Old: c.old, New: c.next}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q in %q: got %q, %v; want %q", c.old, c.content, got, err, c.want)
		}
	}
}

func TestRewriteKeepsWhatTheModelCannotSee(t *testing.T) {
	for _, c := range []struct{ content, next, want string }{
		{"a\n", "b\r\nc", "b\r\nc"},
		{"\uFEFFa\r\nb\r\n", "x\na\nc\nd\n", "\uFEFFx\r\na\r\nc\r\nd\r\n"},
		{"a\r\n\xe9\nb\r\n", "A\n\uFFFD\nB\n", "A\r\n\xe9\nB\r\n"},
		{"\uFEFFa\r\n", "", ""},
	} {
		if got, err := editor().Rewrite(c.content, c.next); got != c.want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", c.content, got, err, c.want)
		}
	}
}

func TestAnEditChangesOnlyTheBytesAskedFor(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	noise := func() string { return pick("", " ", "\t", "\xe9", "\xff\xfe", "Zoë", "“q”", "漢", "a\rb") }
	for range 5000 {
		lines := make([]string, 1+random.IntN(8))
		for i := range lines {
			lines[i] = fmt.Sprintf("%s<%d>%s%s", noise(), i, noise(), pick("\n", "\r\n"))
		}
		if random.IntN(2) == 0 {
			lines[len(lines)-1] = strings.TrimRight(lines[len(lines)-1], "\r\n")
		}
		content := pick("", "\uFEFF") + strings.Join(lines, "")
		first := random.IntN(len(lines))
		last := first + random.IntN(len(lines)-first)
		old := edit.Visible(strings.Join(lines[first:last+1], ""))
		next, want := old, content
		for range 1 + random.IntN(2) {
			target := first + random.IntN(last-first+1)
			from, to := fmt.Sprintf("<%d>", target), fmt.Sprintf("<%d%s>", target, pick("x", " é"))
			if line := lines[target]; random.IntN(3) == 0 && strings.HasSuffix(line, "\n") && strings.Contains(want, line) {
				ending := line[len(strings.TrimRight(line, "\r\n")):]
				next = strings.Replace(next, edit.Visible(line), edit.Visible(line)+"added\n", 1)
				want = strings.Replace(want, line, line+"added"+ending, 1)
				break
			}
			next, want = strings.Replace(next, from, to, 1), strings.Replace(want, from, to, 1)
		}
		if got, _, err := editor().Apply(content, edit.Change{Old: old, New: next}); got != want || err != nil {
			t.Fatalf("%q with %q for %q:\n got %q, %v\nwant %q", content, next, old, got, err, want)
		}
	}
}

func TestAnyEditThatAppliesLeavesTheNewText(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{"a", "b", " ", "  ", "\t", "\n", "\n", "\r\n", "’", "'", "ﬁ", "f", "i", "\u00a0"}
	text := func(most int) string {
		var text strings.Builder
		for range random.IntN(most) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		return text.String()
	}
	squeeze := strings.NewReplacer(" ", "", "\t", "", "\r", "", "\n", "", "\u00a0", "", "’", "'", "ﬁ", "fi").Replace
	for range 50000 {
		content, change := text(12), edit.Change{Old: text(5), New: text(6), All: random.IntN(2) == 0}
		got, count, err := editor().Apply(content, change)
		size := len(squeeze(content)) + count*(len(squeeze(change.New))-len(squeeze(change.Old)))
		if err == nil && (!strings.Contains(squeeze(got), squeeze(change.New)) || len(squeeze(got)) != size) {
			t.Fatalf("%q with %q for %q: got %q", content, change.New, change.Old, got)
		}
	}
}
