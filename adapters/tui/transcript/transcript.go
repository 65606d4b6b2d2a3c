// Package transcript turns a workspace's events into styled lines. It does no I/O.
package transcript

import (
	"slices"

	"mirror/adapters/tui/rows"
	"mirror/adapters/tui/theme"
	"mirror/domain/conversation"
	"mirror/ports"
)

// Look is all that decides how a conversation is drawn. Looks can be compared.
type Look struct {
	Width int
	Theme theme.Theme
	View  ports.View
	// Reasoning shows reasoning in every view.
	Reasoning bool
	// Dir is the workspace's directory, which relative paths are links into.
	Dir string
}

// Transcript is one workspace's conversation on screen. Each block starts with
// the blank line that parts it from the one before.
type Transcript struct {
	look Look
	// The conversation is preface, resumed and cells, in that order.
	preface []cell
	resumed []conversation.Entry
	cells   []cell
	opened  bool
	printed int // counts cells

	reply *reply
	// waiting came during the reply, and must not split a block of its code.
	waiting []cell
	running []*call
	// group is that of the last block printed.
	group any
}

// cell is the source of a part of the transcript: an entry or a notice.
type cell struct {
	entry  conversation.Entry
	notice *ports.Notice
	// streamed is the reply that the cell ends, until it is printed.
	streamed *reply
}

// block is lines that belong together. No blank line parts neighbours with the same group.
type block struct {
	lines []rows.Line
	group any
}

// New returns an empty transcript.
func New(look Look) *Transcript { return &Transcript{look: look} }

// Apply takes an event, and renders nothing. The entries of an Opened are shown by Redraw alone.
func (t *Transcript) Apply(event ports.Event) {
	switch event := event.(type) {
	case ports.Opened:
		fresh := Transcript{look: t.look, resumed: event.Entries, opened: true}
		if !t.opened { // what was said while mirror started stays
			fresh.preface, fresh.cells = t.cells[:t.printed:t.printed], t.cells[t.printed:]
		}
		*t = fresh
	case ports.Appended:
		t.append(event.Entry)
	case ports.Delta:
		if t.reply == nil {
			t.reply = newReply(t.look)
		}
		t.reply.add(event)
	case ports.ReplyDropped:
		t.dropReply()
	case ports.CallOutput:
		if at := t.runningIndex(event.CallID); at >= 0 {
			t.running[at].add(event.Text)
		}
	case ports.Notice:
		t.add(cell{notice: &event})
	case ports.TurnEnded:
		t.endTurn(event)
	}
}

func (t *Transcript) append(entry conversation.Entry) {
	for _, start := range entry.Started {
		t.running = append(t.running, &call{Start: start})
	}
	switch m := entry.Message; {
	case m != nil && m.Role == conversation.Assistant:
		t.endReply(cell{entry: entry, streamed: t.reply})
		return
	case m != nil && m.Result != nil:
		if at := t.runningIndex(m.Result.CallID); at >= 0 {
			t.running = slices.Delete(t.running, at, at+1)
		}
	case m == nil && entry.Compaction == nil && entry.Damaged == "":
		return
	}
	t.add(cell{entry: entry})
}

func (t *Transcript) add(c cell) {
	if t.reply != nil {
		t.waiting = append(t.waiting, c)
	} else {
		t.cells = append(t.cells, c)
	}
}

func (t *Transcript) endReply(ending ...cell) {
	t.cells = append(append(t.cells, ending...), t.waiting...)
	t.reply, t.waiting = nil, nil
}

func (t *Transcript) dropReply() {
	if t.reply != nil && t.reply.printed {
		t.endReply(cell{notice: &ports.Notice{Level: ports.Warning, Text: "A reply broke off, and was discarded."}})
	} else {
		t.endReply()
	}
}

func (t *Transcript) endTurn(event ports.TurnEnded) {
	t.dropReply()
	t.running = nil
	if event.Error != "" {
		t.add(cell{notice: &ports.Notice{Level: ports.Error, Text: event.Error}})
	}
	if !event.Interrupted {
		return
	}
	for _, c := range slices.Backward(t.cells) {
		if m := c.entry.Message; m != nil && m.Stop == conversation.StopInterrupted {
			return // the reply says so
		} else if m != nil && (m.Role != conversation.User || m.IsPrompt()) {
			break
		}
	}
	t.add(cell{entry: conversation.Entry{Message: &conversation.Message{Role: conversation.Assistant, Stop: conversation.StopInterrupted}}})
}

func (t *Transcript) runningIndex(callID string) int {
	return slices.IndexFunc(t.running, func(c *call) bool { return c.CallID == callID })
}
