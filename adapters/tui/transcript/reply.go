package transcript

import (
	"strings"

	"mirror/adapters/tui/rows"
	"mirror/adapters/tui/transcript/markdown"
	"mirror/domain/conversation"
	"mirror/domain/plaintext"
	"mirror/ports"
)

// reply is a reply that is streaming.
type reply struct {
	reasoning, text part
	// printed says that some of it is in the scrollback, where it cannot be taken back.
	printed bool
	// answering says that the text has begun. Reasoning that still comes is shown after it.
	answering bool
}

// part is the reasoning or the text.
type part struct {
	sanitiser plaintext.Stream
	source    strings.Builder
	stream    *markdown.Stream // nil if the part is hidden
}

func newReply(look Look) *reply {
	r := &reply{}
	r.restart(look, 0)
	return r
}

func (r *reply) add(delta ports.Delta) {
	r.reasoning.source.WriteString(r.reasoning.sanitiser.Clean(delta.Reasoning))
	r.text.source.WriteString(r.text.sanitiser.Clean(delta.Text))
}

// restart goes back to the last limit lines, in a new look.
func (r *reply) restart(look Look, limit int) {
	r.text.stream, r.reasoning.stream = markdown.New(look.markdown(false)), nil
	r.answering = false
	r.text.stream.Skip(r.text.source.String(), limit)
	if look.showsReasoning() {
		r.reasoning.stream = markdown.New(look.markdown(true))
		r.reasoning.stream.Skip(r.reasoning.source.String(), limit)
	}
}

// current is the part that is growing.
func (r *reply) current() *part {
	if r.reasoning.stream != nil && strings.TrimSpace(r.text.source.String()) == "" {
		return &r.reasoning
	}
	return &r.text
}

func (r *reply) inCode() bool { return r.current().stream.InCode() }

func (r *reply) advance() []block {
	current := r.current()
	var earlier block
	if current == &r.text && !r.answering {
		earlier, r.answering = r.reasoning.finish(r.reasoning.source.String()), true
	}
	lines := current.stream.Advance(current.source.String())
	r.printed = r.printed || len(earlier.lines)+len(lines) > 0
	return []block{earlier, {lines, current}}
}

func (r *reply) tail(height int) block {
	p := r.current()
	return block{rows.Lines(p.stream.Tail(p.source.String(), height)), p}
}

// finish returns the rest of the stored reply, if that is the one which streamed.
func (r *reply) finish(m *conversation.Message) (blocks []block, same bool) {
	text, reasoning := plaintext.Clean(m.Text), plaintext.Clean(m.Reasoning)
	if !r.text.becomes(&text) {
		return nil, false
	}
	if !r.reasoning.becomes(&reasoning) {
		reasoning = r.reasoning.source.String()
	}
	if r.answering {
		return []block{r.text.finish(text), r.reasoning.finish(reasoning)}, true
	}
	return []block{r.reasoning.finish(reasoning), r.text.finish(text)}, true
}

// becomes reports whether the stored text continues the streamed one. If they
// differ only in the space around them, it makes the stored one match.
func (p *part) becomes(stored *string) bool {
	streamed := p.source.String()
	if strings.TrimSpace(*stored) == strings.TrimSpace(streamed) {
		*stored = streamed
	}
	return strings.HasPrefix(*stored, streamed)
}

func (p *part) finish(source string) block {
	if p.stream == nil {
		return block{}
	}
	return block{p.stream.Finish(source), p}
}
