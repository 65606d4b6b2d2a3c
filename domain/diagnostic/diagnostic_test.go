package diagnostic

import (
	"slices"
	"testing"
)

func TestOnlyWhatAnEditAddedIsCaused(t *testing.T) {
	before := State{"a(x)\nb(y)\n", []Problem{{"/p/m", 1, "no x"}, {"/p/m", 2, "no y"}, {"/p/a", 9, "old"}}}
	// A second use of x comes first, and the line with y is reworded.
	after := State{"c(x)\n  a(x)\nb(y, 1)\n", []Problem{{"/p/a", 3, "caller"}, {"/p/m", 1, "no x"}, {"/p/m", 2, "no x"}, {"/p/m", 3, "no y"}, {"/p/a", 9, "old"}}}
	if got, want := Caused("/p/m", before, after), []Problem{{"/p/m", 1, "no x"}, {"/p/a", 3, "caller"}}; !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}
