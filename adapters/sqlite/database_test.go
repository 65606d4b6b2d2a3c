package sqlite

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mirror/domain/conversation"
	"mirror/ports"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func appendNotes(t testing.TB, path string, texts ...string) error {
	store, stop := NewConversations(ports.Launch{Paths: ports.Paths{StateDB: path}})
	defer stop()
	var entries []conversation.Entry
	for _, text := range texts {
		entries = append(entries, conversation.Entry{Message: conversation.Note(text)})
	}
	_, err := store.Append(t.Context(), conversation.Conversation{ID: "a"}, entries)
	return err
}

// tamper runs SQL as another program, which stays connected until it is closed.
func tamper(t testing.TB, path, script string) *sql.DB {
	db, err := sql.Open("sqlite", path)
	check(t, err)
	t.Cleanup(func() { _ = db.Close() })
	_, err = db.Exec(script)
	check(t, err)
	return db
}

func TestADatabaseThatIsNotOursIsRefusedUntouched(t *testing.T) {
	for says, prepare := range map[string]func(path string){
		"another program": func(path string) { check(t, tamper(t, path, "CREATE TABLE theirs (x)").Close()) },
		"not a database":  func(path string) { check(t, os.WriteFile(path, bytes.Repeat([]byte("text"), 99), 0o600)) },
		"Upgrade mirror": func(path string) {
			check(t, appendNotes(t, path, "one"))
			check(t, tamper(t, path, "PRAGMA user_version = 99").Close())
		},
	} {
		path := filepath.Join(t.TempDir(), "state.db")
		prepare(path)
		before, _ := os.ReadFile(path)

		err := appendNotes(t, path, "two")

		after, _ := os.ReadFile(path)
		if err == nil || !strings.Contains(err.Error(), says) || !strings.Contains(err.Error(), path) || !bytes.Equal(before, after) {
			t.Errorf("want %q and no change, got %v", says, err)
		}
	}
}

func TestADamagedEntryIsReportedAndTheRestLoads(t *testing.T) {
	for _, body := range []string{`{"mess`, `{}`, `{"message":{"role":"tool"}}`} {
		path := filepath.Join(t.TempDir(), "state.db")
		check(t, appendNotes(t, path, "one", "two", "three"))
		tamper(t, path, "UPDATE entries SET body = '"+body+"' WHERE id = 2")
		store, stop := NewConversations(ports.Launch{Paths: ports.Paths{StateDB: path}})

		_, entries, err := store.Load(t.Context(), "a")

		stop()
		check(t, err)
		if len(entries) != 3 || entries[0].Message.Context != "one" || entries[1].Damaged == "" || entries[2].Message.Context != "three" {
			t.Errorf("with %s: %+v", body, entries)
		}
	}
}

func TestALockedDatabaseIsBusyAndAPrivateOneStaysSo(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.db")
	check(t, appendNotes(t, path, "one"))
	other := tamper(t, path, "BEGIN IMMEDIATE")

	if err := appendNotes(t, path, "two"); !errors.Is(err, ports.ErrBusy) {
		t.Fatalf("got %v, want ErrBusy", err)
	}

	for _, name := range []string{path, path + "-wal"} {
		if info, err := os.Stat(name); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
	check(t, other.Close())
	check(t, appendNotes(t, path, "two"))
}

func BenchmarkAppend4KB(b *testing.B) {
	store, stop := NewConversations(ports.Launch{Paths: ports.Paths{StateDB: filepath.Join(b.TempDir(), "state.db")}})
	defer stop()
	entries := []conversation.Entry{{Message: conversation.Note(strings.Repeat("some text\n", 400))}}
	for b.Loop() {
		_, err := store.Append(b.Context(), conversation.Conversation{ID: "a"}, entries)
		check(b, err)
	}
}

func BenchmarkOpenAndLoad200Steps(b *testing.B) {
	path := filepath.Join(b.TempDir(), "state.db")
	for range 200 {
		check(b, appendNotes(b, path, "call", "start", strings.Repeat("some text\n", 400)))
	}
	for b.Loop() {
		store, stop := NewConversations(ports.Launch{Paths: ports.Paths{StateDB: path}})
		_, _, err := store.Load(b.Context(), "a")
		check(b, err)
		stop()
	}
}

func BenchmarkSearch100000PromptsInVain(b *testing.B) {
	path := filepath.Join(b.TempDir(), "cli.db")
	store, stop := NewHabits(ports.Paths{CLIDB: path})
	defer stop()
	check(b, store.Add(b.Context(), "/p", "first", time.Time{}))
	tamper(b, path, fmt.Sprintf(`WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
		INSERT INTO prompts (dir, at, text) SELECT '/p' || (i %% 2), 0, 'please fix the failing test number ' || i || ' in the parser package' FROM n`, 100_000))
	for b.Loop() {
		_, err := store.Search(b.Context(), "/p1", "the renderer", 200)
		check(b, err)
	}
}
