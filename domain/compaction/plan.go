// Package compaction decides what of a long conversation stays in a request, and
// builds the message that stands for the rest.
package compaction

import (
	"slices"

	"mirror/domain/conversation"
)

// maxKept is the most recent history that stays word for word: 80,000 characters.
const maxKept = 20_000

// Threshold is the request size, in tokens, at which a window needs compaction.
func Threshold(window, maxTokens int) int {
	return window*95/100 - min(maxTokens, window*5/100)
}

// Plan is one compaction of a history.
type Plan struct {
	// Older are the messages that go, and Account is what the last compaction said
	// of those before them.
	Older   []*conversation.Message
	Account string

	keepFrom int64
	hidden   []conversation.Entry
	// room is the tokens that messages may take. Afterwards they take at most
	// a quarter each for the kept part and the user's words, and less for the rest.
	room int
}

// NewPlan plans to bring requests well under limit tokens. It reports false if
// there is nothing to compact.
func NewPlan(history conversation.History, limit int) (Plan, bool) {
	messages, entries := history.Messages(), history.Entries()
	plan := Plan{room: max(limit-history.Setup().Tokens(), limit/4), hidden: entries}
	first := 0
	for _, entry := range entries {
		if entry.Compaction != nil {
			first, plan.Account = 1, entry.Compaction.Account
		}
	}
	size := 0
	for _, m := range messages {
		size += m.Tokens()
	}
	cut := keepFrom(messages, min(maxKept, plan.room/4, size/4))
	if cut <= first {
		return Plan{}, false
	}
	plan.Older = messages[first:cut]
	if cut < len(messages) {
		plan.keepFrom = history.Source(cut)
		plan.hidden = entries[:slices.IndexFunc(entries, func(e conversation.Entry) bool { return e.ID == plan.keepFrom })]
	}
	return plan, true
}

// keepFrom returns where the kept part starts: at a prompt if one is within the
// budget, and never between a call and its result. A prompt that still awaits its
// answer is kept whatever its size.
func keepFrom(messages []*conversation.Message, budget int) int {
	cut, atPrompt := len(messages), false
	for i, m := range slices.Backward(messages) {
		if budget -= m.Tokens(); budget < 0 && (i < len(messages)-1 || !m.IsPrompt()) {
			break
		}
		if m.IsPrompt() || !atPrompt && m.Role != conversation.Tool {
			cut, atPrompt = i, m.IsPrompt()
		}
	}
	return cut
}

// AccountTokens is the most that the account of the work may take.
func (p Plan) AccountTokens() int { return min(p.room/8, 8000) }

// Stalled reports whether the turn has done little but compact: three times in a
// row, with at most one reply after each.
func Stalled(history conversation.History) bool {
	compactions, replies := 0, 0
	for _, entry := range slices.Backward(history.Entries()) {
		switch m := entry.Message; {
		case entry.Compaction != nil:
			if compactions, replies = compactions+1, 0; compactions == 3 {
				return true
			}
		case m == nil:
		case m.IsPrompt():
			return false
		case m.Role == conversation.Assistant:
			if replies++; replies > 1 {
				return false
			}
		}
	}
	return false
}
