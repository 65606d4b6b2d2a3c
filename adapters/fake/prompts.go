package fake

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"
)

// Prompts is ports.Prompts in memory. Its zero value is empty.
type Prompts struct {
	mu    sync.Mutex
	typed []typedPrompt
}

type typedPrompt struct{ dir, text string }

// Add implements ports.Prompts.
func (p *Prompts) Add(_ context.Context, dir, text string, _ time.Time) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	added := typedPrompt{dir, text}
	p.typed = append(slices.DeleteFunc(p.typed, func(other typedPrompt) bool { return other == added }), added)
	return nil
}

// Search implements ports.Prompts.
func (p *Prompts) Search(_ context.Context, dir, query string, limit int) ([]string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var found []string
	for _, here := range []bool{true, false} {
		for _, prompt := range slices.Backward(p.typed) {
			if len(found) < limit && (prompt.dir == dir) == here && strings.Contains(strings.ToLower(prompt.text), strings.ToLower(query)) {
				found = append(found, prompt.text)
			}
		}
	}
	return found, nil
}
