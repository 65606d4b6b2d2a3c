package composer_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"mirror/adapters/tui/composer"
)

func TestAnyEditsFitTheScreenAndCanBeUndone(t *testing.T) {
	keys := strings.Fields("up down left right alt+b alt+f home end ctrl+home ctrl+end backspace delete ctrl+w alt+d ctrl+u ctrl+k alt+y")
	bits := []string{"a", "word ", " ", "\n", "\r\n", "\t", "漢", "e\u0301", "👩‍👩‍👧", "🇳🇴", "\x1b[2J", "\u200b", "\xff"}
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		var c composer.Composer
		for range 100 {
			switch bit := bits[random.IntN(len(bits))]; random.IntN(10) {
			case 0:
				c.Paste(strings.Repeat(bit, random.IntN(2000)))
			case 1:
				c.Unfold()
			case 2, 3, 4:
				c.Insert(bit)
			default:
				c.Press(keys[random.IntN(len(keys))])
			}
			width, height := 3+random.IntN(40), 1+random.IntN(8)
			view := c.View(width, height)
			if len(view.Rows) > height || view.Row >= len(view.Rows) || view.Column >= width || !utf8.ValidString(c.Text()) {
				t.Fatalf("seed %d: %dx%d gave %+v", seed, width, height, view)
			}
			for _, row := range view.Rows {
				if ansi.StringWidth(row) > width || strings.ContainsFunc(row, unicode.IsControl) {
					t.Fatalf("seed %d: row %q at width %d", seed, row, width)
				}
			}
		}
		c.Insert("end")
		text := c.Text()
		for range 101 {
			c.Undo()
		}
		emptied := c.Empty()
		for range 101 {
			c.Redo()
		}
		if !emptied || c.Text() != text {
			t.Fatalf("seed %d: undo and redo did not return", seed)
		}
	}
}

func TestEveryRowOfAHugeLineIsReachedOnce(t *testing.T) {
	for _, bit := range []string{"x", "some words ", "漢", "e\u0301", "😀"} {
		var c composer.Composer
		text := "first" + strings.Repeat(bit, 20000/len(bit))
		c.Set(text)
		c.Press("home")
		seen := c.View(200, 1).Rows[0]
		for c.Press("down") == composer.Handled {
			seen += c.View(200, 1).Rows[0]
		}
		if seen != text {
			t.Errorf("the rows of %q hold %d bytes, want %d", bit, len(seen), len(text))
		}
	}
}

func BenchmarkKeyBesideTenMegabytes(b *testing.B) {
	for _, draft := range []struct{ name, bit string }{
		{"folded", "x"}, {"lines", strings.Repeat("word ", 15) + "\n"}, {"blank lines", "\n"}, {"one line", "x"}, {"wide line", "漢"},
	} {
		b.Run(draft.name, func(b *testing.B) {
			var c composer.Composer
			c.Paste(strings.Repeat(draft.bit, 10<<20/len(draft.bit)))
			if draft.name != "folded" {
				c.Unfold()
			}
			c.Press("up")
			for i := 0; b.Loop(); i++ {
				if i%2 == 0 {
					c.Insert("k")
				} else {
					c.Press("backspace")
				}
				c.View(100, 12)
			}
		})
	}
}
