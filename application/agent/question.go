package agent

import (
	"context"
	"errors"
	"strings"

	"mirror/ports"
)

// questions are the open dialogs.
type questions struct {
	lastID int
	open   map[int]*dialog
}

// dialog holds the answers that its asker has not yet read.
type dialog struct {
	answers []ports.Answer
	wake    chan struct{}
}

// Interactive implements ports.Screen.
func (w *Workspace) Interactive() bool { return w.Launch.Interactive }

// Ask implements ports.Screen.
func (w *Workspace) Ask(ctx context.Context, question ports.Question) (answer ports.Answer, err error) {
	err = w.Browse(ctx, question, func(given ports.Answer) (*ports.Question, error) {
		if answer = given; answer.Key == ports.KeyEscape {
			return nil, ports.ErrDismissed
		}
		return nil, nil
	})
	return answer, err
}

// Browse implements ports.Screen.
func (w *Workspace) Browse(ctx context.Context, first ports.Question, next func(ports.Answer) (*ports.Question, error)) error {
	if w.lineage != nil {
		return w.root().Browse(ctx, w.labelled(first), next)
	}
	if !w.Interactive() {
		return &ports.UsageError{Err: errors.New(strings.TrimSpace("nobody is here to answer \"" + first.Title + "\". " + first.Hint))}
	}
	d, id := &dialog{wake: make(chan struct{}, 1)}, 0
	w.change(func() {
		if w.questions.open == nil {
			w.questions.open = map[int]*dialog{}
		}
		w.questions.lastID++
		id = w.questions.lastID
		w.questions.open[id] = d
		w.occupy()
	})
	defer func() {
		w.change(func() { delete(w.questions.open, id) })
		w.Emit(ports.Settled{Question: id})
	}()
	for question := &first; question != nil; {
		question.ID = id
		w.Emit(*question)
		answer, err := w.await(ctx, d)
		if err != nil {
			return err
		}
		if question, err = next(answer); err != nil {
			return err
		}
	}
	return nil
}

// await returns the next answer. A search text that is already outdated is skipped.
func (w *Workspace) await(ctx context.Context, d *dialog) (ports.Answer, error) {
	for {
		w.mu.Lock()
		for len(d.answers) > 1 && d.answers[0].Key == ports.KeyQuery && d.answers[1].Key == ports.KeyQuery {
			d.answers = d.answers[1:]
		}
		if len(d.answers) > 0 {
			answer := d.answers[0]
			d.answers = d.answers[1:]
			w.mu.Unlock()
			return answer, ctx.Err()
		}
		w.mu.Unlock()
		select {
		case <-d.wake:
		case <-ctx.Done():
			return ports.Answer{}, ctx.Err()
		}
	}
}

func (w *Workspace) answer(answer ports.Answer) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if d, open := w.questions.open[answer.Question]; open {
		d.answers = append(d.answers, answer)
		signal(d.wake)
	}
}
