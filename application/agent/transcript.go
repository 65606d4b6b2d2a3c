package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"mirror/domain/conversation"
	"mirror/ports"
)

const busyStorePause = 100 * time.Millisecond

// openConversation is the conversation that a workspace writes to. A new one is
// neither stored nor claimed until its first entry.
type openConversation struct {
	conversation.Conversation
	history conversation.History
	release func()
}

func (c *openConversation) unclaim() {
	if c.release != nil {
		c.release()
	}
}

// History implements ports.Transcript.
func (w *Workspace) History() conversation.History {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.open.history
}

// Append implements ports.Transcript. It tries once even if ctx has ended, so
// that what happened before an interrupt is kept.
func (w *Workspace) Append(ctx context.Context, entries ...conversation.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	now := w.Clock.Now()
	w.open.Updated = now
	for i, entry := range entries {
		entries[i].At = now
		if w.open.Title == "" && entry.Message != nil && entry.Message.IsPrompt() {
			w.open.Title = conversation.Title(entry.Message.Text)
		}
	}
	var stored []conversation.Entry
	err := w.whenStoreIsFree(ctx, func() (err error) {
		if w.open.release == nil {
			if w.open.release, err = w.Conversations.Claim(w.open.ID); err != nil {
				return err
			}
		}
		stored, err = w.Conversations.Append(context.WithoutCancel(ctx), w.open.Conversation, entries)
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot store the conversation: %w", err)
	}
	w.mu.Lock()
	w.open.history.Add(stored...)
	w.mu.Unlock()
	for _, entry := range stored {
		w.Emit(ports.Appended{Entry: entry})
	}
	return nil
}

// whenStoreIsFree repeats use for as long as another program holds the store.
func (w *Workspace) whenStoreIsFree(ctx context.Context, use func() error) error {
	err := use()
	if !errors.Is(err, ports.ErrBusy) {
		return err
	}
	w.Emit(ports.Notice{Level: ports.Warning, Text: "Another program has locked " + w.Launch.Paths.StateDB + ". mirror goes on as soon as it is free."})
	defer w.SetActivity(w.Status().Activity)
	w.SetActivity(ports.Activity{Text: "Waiting for the database"})
	for errors.Is(err, ports.ErrBusy) {
		if err = w.Clock.Sleep(ctx, busyStorePause); err == nil {
			err = use()
		}
	}
	return err
}

// Open implements ports.Transcript.
func (w *Workspace) Open(ctx context.Context, id string) error {
	next := openConversation{Conversation: conversation.Conversation{ID: uuid.NewString(), Dir: w.dir, Created: w.Clock.Now()}}
	if id != "" {
		parsed, err := uuid.Parse(strings.TrimSpace(id))
		if err != nil {
			return &ports.UsageError{Err: fmt.Errorf("%q is not a conversation ID. /status shows one; --continue needs none", id)}
		}
		if parsed.String() == w.open.ID {
			return nil
		}
		if next, err = w.load(ctx, parsed.String()); err != nil {
			return err
		}
	}
	w.open.unclaim()
	w.change(func() { w.open, w.status.Conversation = next, next.ID })
	w.Emit(ports.Opened{Conversation: next.ID, Entries: next.history.Entries()})
	for _, entry := range next.history.Entries() {
		if entry.Damaged != "" {
			w.Emit(ports.Notice{Level: ports.Warning, Text: fmt.Sprintf("Entry %d of this conversation is damaged and is left out: %s", entry.ID, entry.Damaged)})
		}
	}
	w.report(w.Append(ctx, next.history.Unanswered()...))
	return nil
}

// load claims a stored conversation and reads it.
func (w *Workspace) load(ctx context.Context, id string) (loaded openConversation, err error) {
	release, err := w.Conversations.Claim(id)
	if errors.Is(err, ports.ErrInUse) {
		return loaded, fmt.Errorf("cannot resume conversation %s: %w. Quit that one, or start a new conversation", id, err)
	} else if err != nil {
		return loaded, err
	}
	var entries []conversation.Entry
	err = w.whenStoreIsFree(ctx, func() (err error) {
		loaded.Conversation, entries, err = w.Conversations.Load(ctx, id)
		return err
	})
	if errors.Is(err, ports.ErrNotFound) {
		err = fmt.Errorf("there is no conversation %s in %s. Check the ID, or use --continue", id, w.Launch.Paths.StateDB)
	}
	if err == nil {
		err = w.confirmForeign(ctx, loaded.Dir)
	}
	if err != nil {
		release()
		return loaded, err
	}
	loaded.release, loaded.Dir = release, w.dir
	loaded.history.Add(entries...)
	return loaded, nil
}

func (w *Workspace) confirmForeign(ctx context.Context, dir string) error {
	if dir == w.dir || w.Launch.AllowForeign && !w.Status().Ready {
		return nil
	}
	answer, err := w.Ask(ctx, ports.Question{
		Kind:   ports.Confirm,
		Title:  "Resume a conversation from another folder?",
		Detail: "It was held in " + dir + ", and the files here may differ.",
		Hint:   "Run mirror in " + dir + ", or pass --allow-foreign-workspace.",
	})
	if err == nil && answer.Value != ports.Yes {
		return ports.ErrDismissed
	}
	return err
}
