package plaintext_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"mirror/domain/plaintext"
)

func TestCleanKeepsOnlyText(t *testing.T) {
	for name, c := range map[string]struct{ in, want string }{
		"clean text":           {"a\tb\n漢字 👩‍💻\n", "a\tb\n漢字 👩‍💻\n"},
		"colours":              {"\x1b[1;31mred\x1b[m", "red"},
		"cursor and modes":     {"a\x1b[2A\x1b[?1049h\x1b[2 q\x1b7\x1bc\x1b(0b", "ab"},
		"titles":               {"a\x1b]0;one\ab\x1b]2;two\x1b\\c", "abc"},
		"device strings":       {"a\x1bPq#0\x1b\\b\x1b_x\u009cc", "abc"},
		"string with no end":   {"a\x1b]0;title\nb", "a\nb"},
		"endless line":         {"\x1b]" + strings.Repeat("x", 4100), "xxxxx"},
		"broken sequence":      {"\x1b[1é\x1b\x1b[mb", "éb"},
		"line endings":         {"a\r\n\r\nb\r\r\nc", "a\n\nb\nc"},
		"progress":             {"\r10%\r\x1b[K20%\r\x1b[K\n", "10%\n20%\n"},
		"C0 and C1":            {"a\x00\a\b\x0e\x7f\u009b\u0085b", "ab"},
		"invalid UTF-8":        {"a\x9bb\xffc", "a\ufffdb\ufffdc"},
		"character cut at end": {"a\xe6\xbc", "a\ufffd"},
	} {
		if got := plaintext.Clean(c.in); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAnyChunkingGivesTheSameSafeText(t *testing.T) {
	parts := []string{"a", " ", "\n", "\r", "\t", "\x1b", "[", "]", "P", "\\", "(", "1;", "m", "\a", "漢", "\xe6", "\xbc", "\xc2", "\x9b", "\u009c", "🙂"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var text, got strings.Builder
		for range random.IntN(30) {
			text.WriteString(parts[random.IntN(len(parts))])
		}
		var stream plaintext.Stream
		for rest := text.String(); rest != ""; {
			n := random.IntN(min(len(rest), 5) + 1)
			got.WriteString(stream.Clean(rest[:n]))
			rest = rest[n:]
		}
		got.WriteString(stream.Flush())
		want := plaintext.Clean(text.String())
		if got.String() != want {
			t.Fatalf("%q: streamed %q, whole %q", text.String(), got.String(), want)
		}
		for _, shown := range []string{want, plaintext.Reveal(text.String())} {
			if !utf8.ValidString(shown) || strings.ContainsFunc(shown, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
				t.Fatalf("%q gave unsafe %q", text.String(), shown)
			}
		}
	}
}

func TestLineFitsOneRow(t *testing.T) {
	if got, want := plaintext.Line(" a\r\n\t\x1b[1mb "), "a b"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRevealHidesNothing(t *testing.T) {
	got := plaintext.Reveal("rm\r\x1b[2K é漢\t\u202e\u200b\u00a0\u3164\U000e0041\xff\n")
	want := "rm<U+000D><U+001B>[2K é漢\t<U+202E><U+200B><U+00A0><U+3164><U+E0041><0xFF>\n"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func BenchmarkClean(b *testing.B) {
	for name, line := range map[string]string{"plain": "ok  \tmirror/domain\t0.01s\n", "coloured": "\x1b[32mok\x1b[m mirror/domain\r\n"} {
		b.Run(name, func(b *testing.B) {
			text := strings.Repeat(line, 1000)
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				plaintext.Clean(text)
			}
		})
	}
}
