package filepicker

import (
	"fmt"
	"slices"
	"testing"
)

func manyEntries() []entry {
	paths := make([]string, 200_000)
	for i := range paths {
		paths[i] = fmt.Sprintf("packages/service%d/internal/module%d/request_handler_%d.go", i/2000, i/40, i)
	}
	return newEntries(append(paths, "a/very/deep/down/in/the/tree/Handler"))
}

func TestAnExactNameBeatsAnyNumberOfShallowerMatches(t *testing.T) {
	if got, want := rank(manyEntries(), "handler", 1), []string{"a/very/deep/down/in/the/tree/Handler"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func BenchmarkRank200000Files(b *testing.B) {
	entries := manyEntries()
	for _, query := range []string{"e", "handler_1234", "pkgsvcintmodreq", "nomatchz"} {
		b.Run(query, func(b *testing.B) {
			for b.Loop() {
				rank(entries, query, maxChoices)
			}
		})
	}
}
