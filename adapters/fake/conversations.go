package fake

import (
	"context"
	"slices"
	"sync"

	"mirror/domain/conversation"
	"mirror/ports"
)

// Conversations is ports.Conversations in memory. Its zero value is empty.
type Conversations struct {
	mu      sync.Mutex
	stored  []*storedConversation // the last one was appended to last
	claimed []string
	lastID  int64
	failure error
}

type storedConversation struct {
	conversation.Conversation
	entries []conversation.Entry
}

// FailAppends makes each Append fail with err, until it is called with nil.
func (c *Conversations) FailAppends(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.failure = err
}

// Claim implements ports.Conversations.
func (c *Conversations) Claim(id string) (func(), error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if slices.Contains(c.claimed, id) {
		return nil, ports.ErrInUse
	}
	c.claimed = append(c.claimed, id)
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.claimed = slices.DeleteFunc(c.claimed, func(other string) bool { return other == id })
	}, nil
}

// Append implements ports.Conversations.
func (c *Conversations) Append(_ context.Context, to conversation.Conversation, entries []conversation.Entry) ([]conversation.Entry, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.failure != nil {
		return nil, c.failure
	}
	entries = slices.Clone(entries)
	for i := range entries {
		c.lastID++
		entries[i].ID = c.lastID
	}
	next := &storedConversation{Conversation: to}
	if at := c.index(to.ID); at >= 0 {
		next.Created, next.entries = c.stored[at].Created, c.stored[at].entries
		c.stored = slices.Delete(c.stored, at, at+1)
	}
	next.entries = append(next.entries, entries...)
	c.stored = append(c.stored, next)
	return entries, nil
}

func (c *Conversations) index(id string) int {
	return slices.IndexFunc(c.stored, func(s *storedConversation) bool { return s.ID == id })
}

// Load implements ports.Conversations.
func (c *Conversations) Load(_ context.Context, id string) (conversation.Conversation, []conversation.Entry, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	at := c.index(id)
	if at < 0 {
		return conversation.Conversation{}, nil, ports.ErrNotFound
	}
	return c.stored[at].Conversation, slices.Clone(c.stored[at].entries), nil
}

// Latest implements ports.Conversations.
func (c *Conversations) Latest(_ context.Context, dir string) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, stored := range slices.Backward(c.stored) {
		if stored.Dir == dir {
			return stored.ID, nil
		}
	}
	return "", ports.ErrNotFound
}

// Damage makes the entry with this ID undecodable.
func (c *Conversations) Damage(id int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, stored := range c.stored {
		if at := slices.IndexFunc(stored.entries, func(e conversation.Entry) bool { return e.ID == id }); at >= 0 {
			stored.entries[at] = conversation.Entry{ID: id, Damaged: "it was damaged"}
		}
	}
}
