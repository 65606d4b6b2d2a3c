package contract_test

import (
	"path/filepath"
	"testing"
	"time"

	"mirror/adapters/fake"
	"mirror/adapters/sqlite"
	"mirror/ports"
)

func eachHabits(t *testing.T, test func(*testing.T, ports.Prompts, ports.Preferences)) {
	t.Run("sqlite", func(t *testing.T) {
		store, stop := sqlite.NewHabits(ports.Paths{CLIDB: filepath.Join(t.TempDir(), "cli.db")})
		defer stop()
		test(t, store, store)
	})
	t.Run("fake", func(t *testing.T) { test(t, &fake.Prompts{}, &fake.Preferences{}) })
}

func TestPromptsOfThisFolderComeFirstAndNewestFirst(t *testing.T) {
	eachHabits(t, func(t *testing.T, prompts ports.Prompts, _ ports.Preferences) {
		search := func(query string, limit int) []string {
			found, err := prompts.Search(t.Context(), "/p", query, limit)
			failsWith(t, err, nil)
			return found
		}
		same(t, search("", 5), nil)
		for _, typed := range [][2]string{{"/p", "Fix it"}, {"/p", "100% of\n'a_b\\'"}, {"/q", "fix that"}, {"/p", "Fix it"}} {
			failsWith(t, prompts.Add(t.Context(), typed[0], typed[1], time.Unix(1, 0)), nil)
		}

		same(t, search("", 5), []string{"Fix it", "100% of\n'a_b\\'", "fix that"})
		same(t, search("FIX", 5), []string{"Fix it", "fix that"})
		same(t, search("x that", 5), []string{"fix that"})
		same(t, search("six that", 5), nil)
		same(t, search("", 1), []string{"Fix it"})
		same(t, search("", 2), []string{"Fix it", "100% of\n'a_b\\'"})
		for _, query := range []string{"%", "_", "\\", "'"} {
			same(t, search(query, 5), []string{"100% of\n'a_b\\'"})
		}
	})
}

func TestPreferencesBelongToTheirFolder(t *testing.T) {
	eachHabits(t, func(t *testing.T, _ ports.Prompts, preferences ports.Preferences) {
		all, err := preferences.All(t.Context(), "/p")
		failsWith(t, err, nil)
		same(t, all, nil)
		for _, set := range [][3]string{{"/p", "a", "1"}, {"/p", "a", "2"}, {"/p", "b", "3"}, {"/p", "b", ""}, {"/q", "c", "4"}} {
			failsWith(t, preferences.Set(t.Context(), set[0], set[1], set[2]), nil)
		}

		all, err = preferences.All(t.Context(), "/p")

		failsWith(t, err, nil)
		same(t, all, map[string]string{"a": "2"})
	})
}
