package accounting

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	"mirror/domain/conversation"
	"mirror/ports"
)

const speedName = "tokens_per_second"

// Speed measures how fast the model writes.
type Speed struct {
	clock ports.Clock

	mu sync.Mutex
	// replies are those in progress, by workspace directory.
	replies map[string]timing
}

type timing struct{ asked, firstText time.Time }

// NewSpeed does no I/O.
func NewSpeed(clock ports.Clock) *Speed {
	return &Speed{clock: clock, replies: map[string]timing{}}
}

// Extension shows the speed of the last reply in the footer.
func (s *Speed) Extension() ports.Extension {
	return ports.Extension{Name: speedName, Description: "The speed of the last reply, in the footer", Observe: s.observe}
}

// observe times a reply from the last thing that came before its request: an
// entry, a dropped attempt, a countdown or a download.
func (s *Speed) observe(w ports.Workspace, event ports.Event) {
	switch event := event.(type) {
	case ports.Delta:
		s.mu.Lock()
		defer s.mu.Unlock()
		if reply := s.replies[w.Dir()]; reply.firstText.IsZero() {
			s.replies[w.Dir()] = timing{reply.asked, s.clock.Now()}
		}
	case ports.ReplyDropped:
		s.restart(w, s.clock.Now())
	case ports.Status:
		if step := event.Activity; step.Total > 0 || !step.Until.IsZero() {
			s.restart(w, cmp.Or(step.Until, s.clock.Now()))
		}
	case ports.Appended:
		now := s.clock.Now()
		last := s.restart(w, now)
		if reply := event.Entry.Message; reply != nil && reply.Role == conversation.Assistant && w.Interactive() {
			if rate := last.rate(reply, now); rate > 0 {
				w.SetWidget(ports.Widget{Name: speedName, Text: fmt.Sprintf("%.0f tok/s", max(rate, 1))})
			}
		}
	}
}

// restart begins a new measurement and returns the last.
func (s *Speed) restart(w ports.Workspace, at time.Time) timing {
	s.mu.Lock()
	defer s.mu.Unlock()
	last := s.replies[w.Dir()]
	s.replies[w.Dir()] = timing{asked: at}
	return last
}

// rate is in tokens per second, or zero if it cannot be told. The wait for the
// first text is left out, unless the model was writing in it: when the reply came
// in one piece, or most of its tokens were reasoning that it did not show.
func (t timing) rate(reply *conversation.Message, end time.Time) float64 {
	const (
		shortestStream = 250 * time.Millisecond
		// A shorter reply measures the network, not the model.
		fewestTokens = 30
	)
	tokens, start := cmp.Or(reply.Usage.Output, reply.Tokens()), t.firstText
	if start.IsZero() || end.Sub(start) < shortestStream || tokens > 2*reply.Tokens() {
		start = t.asked
	}
	if start.IsZero() || end.Sub(start) < shortestStream || tokens < fewestTokens {
		return 0
	}
	return float64(tokens) / end.Sub(start).Seconds()
}
