package sqlite

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mirror/domain/conversation"
	"mirror/ports"
)

func BenchmarkSearch10000Conversations(b *testing.B) {
	store, stop := NewConversations(ports.Launch{Paths: ports.Paths{StateDB: filepath.Join(b.TempDir(), "state.db")}})
	defer stop()
	words := rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.1, 1, 50_000)
	for i := range int64(10_000) {
		var text strings.Builder
		for range 300 {
			fmt.Fprintf(&text, "%xword ", words.Uint64())
		}
		entries := []conversation.Entry{{Message: &conversation.Message{Role: conversation.User, Text: text.String()}}}
		_, err := store.Append(b.Context(), conversation.Conversation{ID: fmt.Sprint(i), Dir: fmt.Sprint("/p/", i%3), Updated: time.Unix(i, 0)}, entries)
		check(b, err)
	}
	check(b, store.index(b.Context()))
	for name, query := range map[string]ports.Query{
		"open": {Dir: "/p/1"}, "one letter": {Text: "1"}, "common words": {Text: "0word 1word", Trees: []string{"/p"}}, "in vain": {Text: "zebra"},
	} {
		b.Run(name, func(b *testing.B) {
			for query.Limit = 200; b.Loop(); {
				_, err := store.Search(b.Context(), query)
				check(b, err)
			}
		})
	}
}
