//go:build unix

package e2e

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mirror/domain/conversation"
	"mirror/tests/modelserver"
)

// lockStore holds the write lock of a database in ~/.mirror, as another program might.
func (s *sandbox) lockStore(name string) (release func()) {
	s.t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(s.home, ".mirror", name)+"?_txlock=immediate")
	identical(s.t, err, nil)
	tx, err := db.Begin()
	identical(s.t, err, nil)
	release = func() { _, _ = tx.Rollback(), db.Close() }
	s.t.Cleanup(release)
	return release
}

// usedSandbox has both databases, and a server that echoes.
func usedSandbox(t *testing.T) *sandbox {
	s := newSandbox(t)
	s.width = 200
	s.server.Script(func(r modelserver.Request) modelserver.Reply {
		return modelserver.Reply{Text: "Heard " + r.Last().Text}
	})
	c := s.start()
	c.submit("earlier")
	c.await("Heard earlier")
	c.send("\x03")
	identical(t, c.wait(), 0)
	return s
}

func TestLockedStoresAreWaitedForAndLoseNothing(t *testing.T) {
	t.Parallel()
	s := usedSandbox(t)
	releaseState, releaseHabits := s.lockStore("state.db"), s.lockStore("cli.db")

	c := s.start("--continue")
	c.submit("precious")
	c.await("Another program has locked")
	c.await("Cannot store the prompt history yet")
	releaseState()
	c.await("Heard precious")
	c.submit("/reasoning low")
	c.await("holds until you quit")
	c.send("\x1b[A")
	c.until("the recalled line", func() bool { return strings.Contains(c.caretRow(), "/reasoning low") })
	releaseHabits()
	c.send(" later\x03")

	identical(t, c.wait(), 0)
	s.wantInHistory("/reasoning low later")
}

func TestADraftThatCannotBeStoredIsPrintedAtExit(t *testing.T) {
	t.Parallel()
	s := usedSandbox(t)
	s.lockStore("cli.db")

	c := s.start()
	c.send("unsent words\x03")

	identical(t, c.wait(), 0)
	c.awaitWritten(0, "copy what you need:\r\n\r\nunsent words")
}

// The server refuses a request with an unanswered call, so each resume checks the pairing.
func TestAKillAtAnyMomentLosesNothingThatTheModelSaw(t *testing.T) {
	t.Parallel()
	const rounds = 25
	s, random := newSandbox(t), rand.New(rand.NewPCG(12, 1))
	s.flags = append(s.flags, "--approval-mode", "auto", "--continue")
	s.server.Script(func(r modelserver.Request) modelserver.Reply {
		if strings.HasPrefix(r.Last().Text, "stop") {
			return modelserver.Reply{Text: "ok"}
		}
		step := len(s.server.Requests())
		return modelserver.Reply{Text: "On it.", Calls: []conversation.Call{
			{Name: "bash", Arguments: fmt.Sprintf(`{"command":"echo %d >> ran"}`, step)},
			{Name: "write", Arguments: fmt.Sprintf(`{"file_path":"made/%d","content":%q}`, step, strings.Repeat("x", 300))},
			{Name: "ls", Arguments: `{}`},
		}}
	})

	for round := range rounds {
		seen := len(s.server.Requests())
		command := s.command("run", fmt.Sprint("round ", round))
		identical(t, command.Start(), nil)
		if round%5 != 0 { // the others die as they start
			s.server.Await(seen + 1)
		}
		time.Sleep(time.Duration(random.IntN(30_000)) * time.Microsecond)
		identical(t, command.Process.Kill(), nil)
		_ = command.Wait()
	}
	s.run("", "run", "stop").expect(t, 0, "ok\n")

	identical(t, s.server.Refusals(), nil)
	requests := s.server.Requests()
	last := slices.MaxFunc(requests, func(a, b modelserver.Request) int { return len(a.Messages) - len(b.Messages) })
	identical(t, last.Last().Text, "stop")
	for _, request := range requests {
		identical(t, last.Messages[:len(request.Messages)], request.Messages)
	}
	ran, _ := os.ReadFile(filepath.Join(s.dir, "ran"))
	steps := slices.Sorted(strings.FieldsSeq(string(ran)))
	identical(t, slices.Compact(slices.Clone(steps)), steps)
	made, _ := filepath.Glob(filepath.Join(s.dir, "made", "[0-9]*"))
	for _, path := range made {
		content, _ := os.ReadFile(path)
		identical(t, len(content), 300)
	}
}
