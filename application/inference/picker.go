package inference

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"mirror/domain/model"
	"mirror/ports"
)

const refreshKey = "ctrl+r"

// pick lets the user choose among the models of one service, or of all if api is empty.
func (m *Models) pick(ctx context.Context, w ports.Workspace, api string) error {
	if w.Interactive() {
		defer m.freshen(ctx, w, api)()
	}
	rows := m.rows(w, api)
	if len(rows) == 0 {
		at := server{api: api}
		if failure := m.fetch(ctx, w, at, userPatience).failure; failure != nil {
			return failure
		}
		if rows = m.rows(w, api); len(rows) == 0 {
			return fmt.Errorf("%s lists no models: name one with /model %s/<model>", at.label(), prefix(at.service()))
		}
	}
	chosen := -1
	err := w.Browse(ctx, pickerOf(rows, nil), func(answer ports.Answer) (*ports.Question, error) {
		switch answer.Key {
		case refreshKey:
			fault := m.refresh(ctx, w)
			rows = m.rows(w, api)
			return new(pickerOf(rows, fault)), nil
		case ports.KeyEnter:
			chosen = slices.IndexFunc(rows, func(row offer) bool { return row.Value == answer.Value })
		}
		return nil, nil
	})
	switch {
	case err != nil:
		return err
	case chosen < 0:
		return ports.ErrDismissed
	}
	return m.switchTo(ctx, w, rows[chosen].selection)
}

// freshen waits briefly for the servers of which nothing useful is cached, and
// renews the other old lists in the background, until stop is called.
func (m *Models) freshen(ctx context.Context, w ports.Workspace, api string) (stop func()) {
	defer w.SetActivity(w.Status().Activity)
	w.SetActivity(ports.Activity{Text: "Looking for models"})
	ctx, cancel := context.WithCancel(ctx)
	var awaited, background sync.WaitGroup
	for _, at := range m.servers(w, m.readModels()) {
		switch last := m.cached(at); {
		case api != "" && at.api != api:
		case m.isOwn(at) || len(last.Models) == 0 && !last.live:
			awaited.Go(func() { m.fetch(ctx, w, at, promptPatience) })
		case len(last.Models) == 0 || m.isOld(last):
			background.Go(func() { m.fetch(ctx, w, at, userPatience) })
		}
	}
	awaited.Wait()
	return func() {
		cancel()
		background.Wait()
	}
}

// rows are the offers that are not disabled, and then the vendors that are not connected.
func (m *Models) rows(w ports.Workspace, api string) []offer {
	current, disabled := w.Status().Model, disabledIn(w)
	var rows []offer
	for _, row := range m.offers(w) {
		row.Checked = serverOf(row.selection) == serverOf(current) && sameID(row.selection.ID, current.ID)
		if (row.Checked || !disabled[row.Value]) && (api == "" || row.selection.API == api) {
			rows = append(rows, row)
		}
	}
	for _, service := range model.Services() {
		if at := (server{api: service.Name}); api == "" && !service.Local && !isGeneric(service) && m.lacks(w, at) != nil {
			choice := ports.Choice{Value: prefix(service), Label: service.Label, Group: "Not connected", Detail: howToConnect(service)}
			rows = append(rows, offer{choice, at.selection(service.DefaultModel)})
		}
	}
	return rows
}

func pickerOf(rows []offer, fault error) ports.Question {
	question := ports.Question{
		Kind: ports.Select, Title: "Choose a model",
		Keys: []ports.KeyHint{{Key: refreshKey, Label: "refresh"}},
		Hint: "Name a model, as in --model provider/model (`mirror list` shows them).",
	}
	if fault != nil {
		question.Detail = fault.Error()
	}
	for _, row := range rows {
		question.Choices = append(question.Choices, row.Choice)
		if row.Checked {
			question.Value = row.Value
		}
	}
	return question
}
