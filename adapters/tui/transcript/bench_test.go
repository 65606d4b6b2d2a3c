package transcript_test

import (
	"slices"
	"strings"
	"testing"

	"mirror/adapters/tui/transcript"
	"mirror/domain/conversation"
	"mirror/ports"
)

func section() string {
	const words = "buffer stream cursor token render socket parser handler "
	return "## Render the stream\n\n" + strings.Repeat(words, 7) + "\n\n" + strings.Repeat("- **cursor** "+words+"\n", 4) +
		"\n```go\nfunc run() {\n" + strings.Repeat("\tparser := load(\"parser\", 10)\n", 12) + "}\n```\n\n"
}

// BenchmarkStream takes a reply into view 200 bytes at a time.
func BenchmarkStream(b *testing.B) {
	fill := func(unit string) string { return strings.Repeat(unit, 1<<20/len(unit)) }
	for name, text := range map[string]string{
		"40KB-reply":     strings.Repeat(section(), 40_000/len(section())+1),
		"1MB-paragraph":  fill("some **bold** words and `code` "),
		"1MB-word":       fill("x"),
		"1MB-code-line":  "```go\n" + fill("x + "),
		"1MB-open-fence": "```\n" + fill("x := f(1)\n"),
		"1MB-nesting":    fill(strings.Repeat("> - ", 200) + "x\n"),
		"1MB-brackets":   fill("[*a _"),
		"1MB-table":      "a|b\n-|-\n" + fill("one two|three\n"),
	} {
		b.Run(name, func(b *testing.B) {
			l, printed := look(ports.CompactView), 0
			l.Width = 120
			b.ReportAllocs()
			for b.Loop() {
				tr := transcript.New(l)
				printed = 0
				for at := 0; at < len(text); at += 200 {
					for _, line := range play(tr, ports.Delta{Text: text[at:min(at+200, len(text))]}) {
						printed += len(line.Text) + len("\r\n")
					}
				}
				play(tr, reply(text))
			}
			b.ReportMetric(float64(printed)/1000, "KB-printed")
		})
	}
}

// BenchmarkResume draws the last 1,000 lines of 10,000 messages.
func BenchmarkResume(b *testing.B) {
	step := []conversation.Entry{reply(section()).Entry, result("bash", "seq 1000", conversation.Succeeded, numbers(1000), "").Entry}
	opened, l := ports.Opened{Entries: slices.Repeat(step, 5000)}, look(ports.CompactView)
	b.ReportAllocs()
	for b.Loop() {
		tr := transcript.New(l)
		tr.Apply(opened)
		tr.Redraw(l, 1000)
	}
}
