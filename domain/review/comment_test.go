package review_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"mirror/domain/review"
)

func TestLinesAreNumberedOnTheirSide(t *testing.T) {
	got := review.Lines("@@ -3,2 +3,2 @@ f(a +1)\n same\r\n--- gone\n+++ come\n\\ No newline at end of file\n@@ -20 +30 @@\n-x\n+y\n")
	want := []review.Line{
		{Side: review.New, Number: 3, Anchor: "same"}, {Side: review.Old, Number: 4, Anchor: "-- gone"}, {Side: review.New, Number: 4, Anchor: "++ come"},
		{Side: review.Old, Number: 20, Anchor: "x"}, {Side: review.New, Number: 30, Anchor: "y"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestACommentFollowsItsLineUntilThatChanges(t *testing.T) {
	read := func(words string) review.File { return review.ReadFile(strings.ReplaceAll(words, " ", "\n")) }
	brace := review.NewComment(1, "f", review.Line{Side: review.New, Number: 4, Anchor: "}"}, "", read("a } b } c"))
	removed := review.NewComment(2, "f", review.Line{Side: review.Old, Number: 2, Anchor: "x"}, "", read("a b"))
	for _, c := range []struct {
		comment    review.Comment
		file, want string
	}{
		{brace, "a } b } c", "4 false"}, {brace, "\uFEFFa\r }\r b\r }\r c\r", "4 false"}, {brace, "x y a } b } c", "6 false"},
		{brace, "a } B } C", "4 false"}, {brace, "b } c", "2 false"}, {brace, "a } b }; c", "4 true"}, {brace, "", "4 true"},
		{removed, "a b c", "2 false"}, {removed, "a x b", "2 true"},
	} {
		moved, stale := c.comment.Follow(read(c.file))
		if got := fmt.Sprint(moved.Number, stale); got != c.want {
			t.Errorf("comment %d in %q: got %s, want %s", c.comment.ID, c.file, got, c.want)
		}
	}
}

func TestEditsOfOtherLinesNeverMakeACommentStale(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	file := review.File{"a", "mine", "a"}
	comment := review.NewComment(1, "f", review.Line{Side: review.New, Number: 2, Anchor: "mine"}, "", file)
	for range 500 {
		if at := random.IntN(len(file)); random.IntN(2) == 0 && file[at] != "mine" {
			file = slices.Delete(file, at, at+1)
		} else {
			file = slices.Insert(file, at, fmt.Sprint(random.IntN(3)))
		}
		if moved, stale := comment.Follow(file); stale || file[moved.Number-1] != "mine" {
			t.Fatalf("in %q it is at %d, stale: %t", file, moved.Number, stale)
		}
	}
}
