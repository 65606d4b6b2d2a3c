package tui

import (
	"context"
	"os/exec"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/vt"
	"github.com/google/go-cmp/cmp"

	"mirror/adapters/tui/terminal"
	"mirror/domain/approval"
	"mirror/domain/conversation"
	domainmodel "mirror/domain/model"
	"mirror/ports"
)

// rig is the front end between a recording agent and an emulated screen, on a clock that the test moves.
type rig struct {
	t        testing.TB
	model    *model
	painter  terminal.Painter
	emulator *vt.Emulator
	now      time.Time
	sent     []ports.Request
	// written is the output of the last update.
	written string
}

func (r *rig) Send(_ string, request ports.Request) { r.sent = append(r.sent, request) }

func (*rig) Next(context.Context) ([]ports.Envelope, error) { return nil, ports.ErrClosed }

func readyStatus() ports.Status {
	return ports.Status{Dir: "/work", Ready: true, Mode: approval.Manual, Model: domainmodel.Selection{ID: "beam", Effort: "high"}}
}

func busyStatus() ports.Status {
	status := readyStatus()
	status.Busy = true
	return status
}

func newRig(t testing.TB, width, height int) *rig {
	r := &rig{t: t, emulator: vt.NewEmulator(width, height), now: time.Unix(1e9, 0)}
	options := Options{Launch: ports.Launch{Dir: "/work", Version: "1"}, Env: func(string) (string, bool) { return "", false }}
	r.model = newModel(t.Context(), r, options, terminal.Size{Width: width, Height: height}, (*exec.Cmd).Run)
	r.model.now = func() time.Time { return r.now }
	r.emit(ports.Opened{}, readyStatus(), ports.Registry{
		Commands: []ports.CommandInfo{
			{Name: "help", Aliases: []string{"h"}, Summary: "List commands"},
			{Name: "theme", Usage: "[dark|light]", Summary: "Choose colours"},
			{Name: "rename", Usage: "<alias>", Summary: "Name this tab"},
			{Name: "attach", Hidden: true},
		},
		Keys:     []ports.KeyBinding{{Key: "ctrl+v", Command: "paste"}},
		Triggers: map[string]string{"@": "files"},
	})
	return r
}

func (r *rig) update(msg tea.Msg) {
	r.model.Update(msg)
	r.written = r.painter.Paint(r.model.Frame())
	if r.emulator != nil {
		_, _ = r.emulator.WriteString(r.written)
	}
}

func (r *rig) emit(all ...ports.Event) {
	var batch events
	for _, event := range all {
		batch.envelopes = append(batch.envelopes, ports.Envelope{Event: event})
	}
	r.update(batch)
}

// keys types each piece as a terminal would deliver it.
func (r *rig) keys(pieces ...string) {
	for _, piece := range pieces {
		var decoder terminal.Decoder
		r.update(append(decoder.Feed([]byte(piece)), decoder.Flush()...))
	}
}

// pass moves the clock, and rings the alarms on the way.
func (r *rig) pass(d time.Duration) {
	end := r.now.Add(d)
	for !r.model.alarm.IsZero() && !r.model.alarm.After(end) {
		r.now = r.model.alarm
		r.update(wake(r.now))
	}
	r.now = end
}

func (r *rig) screen() string {
	lines := strings.Split(r.emulator.String(), "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}

func (r *rig) wantScreenEnd(lines ...string) {
	r.t.Helper()
	got := strings.Split(r.screen(), "\n")
	if diff := cmp.Diff(lines, got[max(0, len(got)-len(lines)):]); diff != "" {
		r.t.Fatalf("the screen (-want +got):\n%s", diff)
	}
}

// wantSent checks the requests since the last check.
func (r *rig) wantSent(want ...ports.Request) {
	r.t.Helper()
	if diff := cmp.Diff(want, r.sent); diff != "" {
		r.t.Fatalf("requests (-want +got):\n%s", diff)
	}
	r.sent = nil
}

func (r *rig) wantDraft(want string) {
	r.t.Helper()
	if got := r.model.current.draft.Text(); got != want {
		r.t.Fatalf("the draft is %q, want %q", got, want)
	}
}

func said(role conversation.Role, text string) conversation.Entry {
	return conversation.Entry{Message: &conversation.Message{Role: role, Text: text}}
}

func choices(values ...string) (all []ports.Choice) {
	for _, value := range values {
		all = append(all, ports.Choice{Value: value})
	}
	return all
}

const (
	up     = "\x1b[A"
	down   = "\x1b[B"
	escape = "\x1b"
)
