package flow_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	"mirror/adapters/fake"
	"mirror/ports"
)

// intercept has the fake hosts ask before about each message. Its error is the answer.
func intercept(w *world, before func(ctx context.Context, method string) error) {
	hosts := w.Hosts.(*fake.Hosts)
	program := hosts.Program
	hosts.Program = func(ctx context.Context, client ports.HostClient, method string, data json.RawMessage) (any, error) {
		if err := before(ctx, method); err != nil {
			return nil, err
		}
		return program(ctx, client, method, data)
	}
}

func crashOnCommand(_ context.Context, method string) error {
	if method == "command" {
		return errors.New("it crashed")
	}
	return nil
}

func (s *session) nextError() string {
	s.t.Helper()
	return await(s, func(n ports.Notice) bool { return n.Level == ports.Error }).Text
}

func TestACrashedHostIsRestartedAFewTimes(t *testing.T) {
	w := newWorld(t)
	loaded := withExtensions(w, ownExtension)
	intercept(w, crashOnCommand)
	s, _ := w.consenting("enable")
	for range 3 {
		s.submit("/mine")
		expectContains(t, s.nextError(), "Extension mine is being restarted, with fresh state: it crashed.")
	}
	s.submit("/mine")
	expectContains(t, s.nextError(), "Extension mine is not running: it crashed.")
	expectEqual(t, loaded.take(), []string{"mine", "mine", "mine", "mine"})
}

func TestARestartLoadsNoCodeThatLacksConsent(t *testing.T) {
	w := newWorld(t)
	loaded := withExtensions(w, projectExtension)
	intercept(w, crashOnCommand)
	s, _ := w.consenting("enable")
	s.submit("/theirs")
	expectContains(t, s.nextError(), "is being restarted")
	w.Files.Put(projectExtension, "# other code")
	s.submit("/theirs")
	expectContains(t, s.nextError(), "is not running")
	expectEqual(t, loaded.take(), []string{"theirs", "theirs"})
}

func TestASlashLineWaitsForAnExtensionThatIsLoading(t *testing.T) {
	w := newWorld(t)
	withExtensions(w, ownExtension)
	loads, calls := make(chan struct{}, 1), make(chan struct{}, 2)
	intercept(w, func(ctx context.Context, method string) error {
		switch method {
		case "load":
			select {
			case <-loads:
			case <-ctx.Done():
			}
		case "command":
			if calls <- struct{}{}; len(calls) == 1 {
				return errors.New("it crashed")
			}
		}
		return nil
	})
	loads <- struct{}{}
	s, _ := w.consenting("enable")
	s.submit("/mine")
	s.nextError() // its next host is slow to load
	waiting := func(status ports.Status) bool { return status.Activity.Text == "Waiting for extensions to load" }

	s.submit("/never mind")
	await(s, waiting)
	s.send(ports.Interrupt{})
	expectEqual(t, await(s, func(ports.Draft) bool { return true }).Text, "/never mind")
	s.idle()

	w.Provider.Queue(saying("A folder."))
	s.submit("/mine")
	s.submit("/tmp is what?")
	await(s, waiting)
	loads <- struct{}{}
	first := await(s, func(a ports.Appended) bool { return a.Entry.Message != nil && a.Entry.Message.IsPrompt() })
	expectEqual(t, first.Entry.Message.Text, "/tmp is what?")
	expectEqual(t, len(calls), 2)
}

func TestARunFailsWithTheCommandOfAnExtension(t *testing.T) {
	w := newWorld(t)
	withExtensions(w, ownExtension)
	intercept(w, crashOnCommand)
	w.Launch.Interactive, w.Launch.TrustExtensions = false, true
	s := w.start()
	s.submit("/mine")
	expectEqual(t, await[ports.Quit](s).Error, "the command of extension mine failed: it crashed")
}
