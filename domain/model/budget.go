package model

import "cmp"

// DefaultMaxTokens is the ceiling on a reply unless the user sets another.
const DefaultMaxTokens = 64_000

// ReplyBudget is the number of tokens that a reply may take: at most ceiling, and
// what the prompt leaves of 95% of the window. A prompt's size is only an estimate,
// so one that seems to fill the window still gets a little room, and the provider decides.
func (i Info) ReplyBudget(ceiling, promptTokens int) int {
	const leastRoom = 256
	room := max(i.Window-i.Window/20-promptTokens, leastRoom)
	return min(ceiling, cmp.Or(i.MaxOutput, ceiling), room)
}

// Or fills in from other whatever is unknown.
func (i Info) Or(other Info) Info {
	i.Label = cmp.Or(i.Label, other.Label)
	i.Window = cmp.Or(i.Window, other.Window)
	i.MaxOutput = cmp.Or(i.MaxOutput, other.MaxOutput)
	i.TextOnly = i.TextOnly || other.TextOnly
	i.Price = cmp.Or(i.Price, other.Price)
	if len(i.Efforts) == 0 && !i.NoReasoning {
		i.Efforts, i.NoReasoning = other.Efforts, other.NoReasoning
	}
	return i
}
