package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"mirror/domain/conversation"
	"mirror/ports"
)

func (w *Workspace) startConversation(ctx context.Context) error {
	id := w.Launch.ConversationID
	if w.Launch.Continue {
		err := w.whenStoreIsFree(ctx, func() (err error) {
			id, err = w.Conversations.Latest(ctx, w.dir)
			return err
		})
		if errors.Is(err, ports.ErrNotFound) {
			w.Emit(ports.Notice{Text: "There is no earlier conversation in this folder, so this is a new one."})
		} else if err != nil {
			return err
		}
	}
	return w.Open(ctx, id)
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
