package contract_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mirror/adapters/fake"
	"mirror/adapters/sqlite"
	"mirror/domain/memory"
	"mirror/ports"
)

func memoryDatabase(t testing.TB, dir string) *sqlite.Memories {
	store, stop := sqlite.NewMemories(ports.Paths{Mirror: dir}, func(string) (string, bool) { return "", false })
	t.Cleanup(stop)
	return store
}

func eachMemories(t *testing.T, test func(*testing.T, ports.Memories)) {
	t.Run("sqlite", func(t *testing.T) { test(t, memoryDatabase(t, t.TempDir())) })
	t.Run("fake", func(t *testing.T) { test(t, &fake.Memories{}) })
}

func memoryOf(repository, name, content string) memory.Memory {
	return memory.Memory{Ref: memory.Ref{Repository: repository, Name: name}, Kind: memory.Fact, Content: content}
}

func TestARepositorySeesItsOwnMemoriesAndTheGlobalOnes(t *testing.T) {
	eachMemories(t, func(t *testing.T, store ports.Memories) {
		list := func(pinned bool) []memory.Memory {
			found, err := store.List(t.Context(), "/p", pinned)
			failsWith(t, err, nil)
			return found
		}
		global, own, other := memoryOf("", "a", "it's \x00 ? global"), memoryOf("/p", "a", "own"), memoryOf("/q", "b", "other")
		own.Pinned, own.Globs, other.Pinned = true, []string{"*.go"}, true
		same(t, list(false), nil)
		_, err := store.Get(t.Context(), own.Ref)
		failsWith(t, err, ports.ErrNotFound)

		failsWith(t, store.Apply(t.Context(), ports.MemoryChange{Put: []memory.Memory{global, own, other}, Records: map[string]string{"k": "old"}}), nil)
		same(t, list(false), []memory.Memory{own, global})
		same(t, list(true), []memory.Memory{own})
		got, _ := store.Get(t.Context(), global.Ref)
		same(t, got, global)

		global.Content = "changed"
		change := ports.MemoryChange{Remove: []memory.Ref{own.Ref, global.Ref}, Put: []memory.Memory{global}, Records: map[string]string{"k": "new"}}
		failsWith(t, store.Apply(t.Context(), change), nil)
		same(t, list(false), []memory.Memory{global})
		for key, want := range map[string]string{"k": "new", "unset": ""} {
			value, err := store.Record(t.Context(), key)
			failsWith(t, err, nil)
			same(t, value, want)
		}
	})
}

func TestMemoriesAreFoundByTheirRarestTerms(t *testing.T) {
	eachMemories(t, func(t *testing.T, store ports.Memories) {
		all := []memory.Memory{memoryOf("", "oldest", "zebra common 数据库"), memoryOf("/p", "replaced", "zebra"), memoryOf("/q", "foreign", "zebra")}
		for i := range memory.Common + 50 {
			all = append(all, memoryOf("/p", fmt.Sprint("n", i), "common"))
		}
		failsWith(t, store.Apply(t.Context(), ports.MemoryChange{Put: all}), nil)
		failsWith(t, store.Apply(t.Context(), ports.MemoryChange{Put: []memory.Memory{memoryOf("/p", "replaced", "horse")}}), nil)

		found, err := store.Find(t.Context(), "/p", memory.Query(`common "zebras" NEAR(`), 2)
		failsWith(t, err, nil)
		same(t, found.Memories, []memory.Memory{all[0], all[len(all)-1]})
		same(t, []int{found.Holders["common"], found.Holders["zebra"]}, []int{memory.Common, 1})
		found, err = store.Find(t.Context(), "/other", memory.Query("数据 horse"), 5)
		failsWith(t, err, nil)
		same(t, found.Memories, all[:1])
	})
}

func TestTheMemoryDatabaseIsPrivateAndMadeOnlyByAChange(t *testing.T) {
	dir := t.TempDir()
	store := memoryDatabase(t, dir)
	_, err := store.Find(t.Context(), "/p", []string{"word"}, 1)
	failsWith(t, err, nil)
	entries, _ := os.ReadDir(dir)
	same(t, len(entries), 0)

	failsWith(t, store.Apply(t.Context(), ports.MemoryChange{Put: []memory.Memory{memoryOf("", "a", "b")}}), nil)
	info, err := os.Stat(filepath.Join(dir, "memory", "memory.sqlite3"))
	failsWith(t, err, nil)
	same(t, info.Mode().Perm(), 0o600)
}

// BenchmarkRecall looks prompts up in 50,000 memories of 30 words, a few of which are in most of them.
func BenchmarkRecall(b *testing.B) {
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 2, 20_000)
	text := func(words int) string {
		var text strings.Builder
		for range words {
			fmt.Fprintf(&text, "w%dx ", zipf.Uint64())
		}
		return text.String()
	}
	store := memoryDatabase(b, b.TempDir())
	for batch := range 50 {
		var change ports.MemoryChange
		for i := range 1000 {
			change.Put = append(change.Put, memoryOf([]string{"", "/p"}[i%2], fmt.Sprint("m", batch, "x", i), text(30)))
		}
		if err := store.Apply(b.Context(), change); err != nil {
			b.Fatal(err)
		}
	}
	for _, words := range []int{8, 500} {
		b.Run(fmt.Sprint(words, " words"), func(b *testing.B) {
			for b.Loop() {
				terms := memory.Query(text(words))
				found, err := store.Find(b.Context(), "/p", terms, 40)
				if err != nil || len(found.Ranked(terms, false)) == 0 {
					b.Fatal("found nothing: ", err)
				}
			}
		})
	}
}
