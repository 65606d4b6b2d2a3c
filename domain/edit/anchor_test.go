package edit

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestASpliceChangesExactlyItsLines(t *testing.T) {
	for _, c := range []struct {
		text        string
		first, last int
		placement   Placement
		with, want  string
	}{
		{"a\nb\nc\n", 0, 1, "", "x", "x\nc\n"},
		{"a\nb\nc\n", 1, 1, Replace, "", "a\nc\n"},
		{"a\nb\n", 0, 0, Before, "x\r\ny\r\n", "x\ny\na\nb\n"},
		{"a\nb", 1, 1, After, "x\n", "a\nb\nx"},
		{"a\nb", 0, 1, Replace, "", ""},
	} {
		lines := SplitLines(c.text)
		next, _, _, err := lines.Splice(Splice{" " + strings.ToUpper(lines.anchor(c.first)), lines.Anchored(c.last, c.last+1), c.placement, c.with}, false)
		if got := strings.Join(next, ""); got != c.want || err != nil {
			t.Errorf("%+v gives %q, %v", c, got, err)
		}
	}
}

func TestAnAnchorHoldsOnlyWhileItsLineAndNeighboursDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var old Lines
		for range 8 {
			old = append(old, []string{"}\n", "\n", "x\n"}[random.IntN(3)])
		}
		now, i := slices.Insert(slices.Clone(old), random.IntN(8), "}\n"), 1+random.IntN(6)
		if _, err := now.find(old.anchor(i)); (err == nil) != slices.Equal(old[i-1:i+2], now[i-1:i+2]) {
			t.Fatalf("line %d of %q in %q: %v", i+1, old, now, err)
		}
	}
}
