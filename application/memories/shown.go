package memories

import (
	"slices"
	"strings"
	"sync"

	"mirror/domain/conversation"
	"mirror/domain/memory"
	"mirror/ports"
)

// shown knows which memories are in the model's view. It learns that from the
// messages, so it is right after a resume, a rewind or a compaction too.
type shown struct {
	mu sync.Mutex
	// tags are those in the first read messages, which run from first to last.
	tags        map[string]bool
	read        int
	first, last *conversation.Message
	// batch holds the tags given to the results of the last reply, stored yet or not.
	batch []string
}

func (k *keeper) shownIn(w ports.Workspace) *shown {
	s, _ := k.shown.LoadOrStore(w.Dir(), &shown{})
	return s.(*shown)
}

// fresh returns the text that adds the memories which are not in view yet.
func (s *shown) fresh(messages []*conversation.Message, memories []memory.Memory, forResult bool) string {
	if len(memories) == 0 {
		return ""
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.catchUp(messages)
	var lines []string
	for _, m := range memories {
		line := tag(m, recalledSize)
		if s.tags[line] || forResult && (len(s.batch) == perBatch || slices.Contains(s.batch, line)) {
			continue
		}
		if lines = append(lines, line); forResult {
			s.batch = append(s.batch, line)
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return "From your memory:\n" + strings.Join(lines, "\n")
}

func (s *shown) catchUp(messages []*conversation.Message) {
	if s.read == 0 || s.read > len(messages) || messages[0] != s.first || messages[s.read-1] != s.last {
		s.tags, s.read = map[string]bool{}, 0
	}
	for _, message := range messages[s.read:] {
		if s.first, s.last = messages[0], message; message.Role == conversation.Assistant {
			s.batch = nil
			continue
		}
		for _, text := range []string{message.Text, message.Context} {
			if at := strings.Index(text, tagStart); at >= 0 {
				for line := range strings.SplitSeq(text[at:], "\n") {
					if strings.HasPrefix(line, tagStart) {
						s.tags[line] = true
					}
				}
			}
		}
	}
	s.read = len(messages)
}
