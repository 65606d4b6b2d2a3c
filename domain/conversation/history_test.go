package conversation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// randomEntries makes a sound conversation, with compactions at any point between steps.
func randomEntries(random *rand.Rand) []Entry {
	var entries []Entry
	add := func(entry Entry) {
		entry.ID = int64(len(entries) + 1)
		entries = append(entries, entry)
	}
	for step := range 30 {
		switch random.IntN(5) {
		case 0:
			add(Entry{Message: &Message{Role: User, Text: "prompt"}})
		case 1:
			add(Entry{Compaction: &Compaction{Summary: Note("summary"), KeepFrom: random.Int64N(int64(len(entries) + 1))}})
		default:
			reply := &Message{Role: Assistant}
			for n := range random.IntN(4) {
				reply.Calls = append(reply.Calls, Call{ID: fmt.Sprint(step, "-", n)})
			}
			add(Entry{Message: reply})
			for _, call := range reply.Calls {
				add(Entry{Started: []Start{{CallID: call.ID}}})
				add(Entry{Message: call.Answer(Succeeded, "ok")})
			}
		}
	}
	return entries
}

func TestEveryCallHasOneResultWhateverIsLost(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		entries := randomEntries(random)
		entries = slices.DeleteFunc(entries[:random.IntN(len(entries))], func(Entry) bool { return random.IntN(8) == 0 })
		var history History
		history.Add(entries...)
		history.Add(history.Unanswered()...)

		open := map[string]bool{}
		for _, m := range append(history.Messages(), Note("next")) {
			if m.Result != nil && !open[m.Result.CallID] || m.Result == nil && len(open) > 0 {
				t.Fatalf("seed %d: %+v follows open calls %v", seed, m, open)
			}
			if m.Result != nil {
				delete(open, m.Result.CallID)
			}
			for _, call := range m.Calls {
				open[call.ID] = true
			}
		}
	}
}

func TestOnlyCompactionChangesEarlierMessagesAndNeverInASnapshot(t *testing.T) {
	for seed := range uint64(100) {
		var history History
		for _, entry := range randomEntries(rand.New(rand.NewPCG(seed, 1))) {
			snapshot, before := history, slices.Clone(history.Messages())
			history.Add(entry)
			if !slices.Equal(snapshot.Messages(), before) || entry.Compaction == nil && !slices.Equal(history.Messages()[:len(before)], before) {
				t.Fatalf("seed %d: entry %d changed the past", seed, entry.ID)
			}
		}
	}
}
