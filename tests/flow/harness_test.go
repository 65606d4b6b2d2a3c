// Package flow_test drives whole turns through the inbound port, on the fakes.
package flow_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"mirror/adapters/fake"
	"mirror/domain/conversation"
	"mirror/domain/setting"
	"mirror/ports"
	"mirror/wiring"
)

const (
	home    = "/home/user"
	project = "/work/project"
	// patience only turns a hang into a failure.
	patience = 20 * time.Second
)

// world is a machine with a trusted project and a Reflection key. It outlives the
// agents that run on it. Change its fakes and its Launch, then start one.
type world struct {
	*wiring.Fakes
	t      testing.TB
	Launch ports.Launch
}

func newWorld(t testing.TB) *world {
	w := &world{Fakes: wiring.NewFakes(), t: t, Launch: ports.Launch{
		Version: "test", Dir: project, Interactive: true,
		Paths: ports.Paths{Home: home, Mirror: home + "/.mirror", StateDB: home + "/.mirror/state.db", CLIDB: home + "/.mirror/cli.db"},
	}}
	w.Files.Mkdir(project)
	w.Files.Mkdir(w.Launch.Paths.Mirror)
	w.Env["REFLECTION_API_KEY"] = "test-reflection-key"
	w.set("trusted_directories", []string{project})
	w.set("usage_warning_acknowledged", true)
	return w
}

// set changes a key of the user's config.json.
func (w *world) set(key string, value any) {
	w.t.Helper()
	if err := w.Config.Update(w.t.Context(), setting.User, "", func(v setting.Values) { v[key] = value }); err != nil {
		w.t.Fatal(err)
	}
}

// session is a running agent, as a front end sees it.
type session struct {
	*world
	agent ports.Agent
	// quit shuts the agent down. The test's end does so too.
	quit func()
	// seen is all that was read so far, and status the last Status in it.
	seen   []ports.Event
	status ports.Status
	unread []ports.Envelope
}

// launch starts an agent and does not wait for it.
func (w *world) launch() *session {
	agent, stop := wiring.NewFakeAgent(w.Launch, w.Fakes)
	stopped := false
	s := &session{world: w, agent: agent, quit: func() {
		if !stopped {
			stopped = true
			stop()
		}
	}}
	w.t.Cleanup(s.quit)
	return s
}

// start returns an agent that is ready.
func (w *world) start() *session {
	w.t.Helper()
	s := w.launch()
	await(s, func(status ports.Status) bool { return status.Ready })
	return s
}

func (s *session) send(request ports.Request) { s.agent.Send("", request) }

// submit types a line and does not wait.
func (s *session) submit(line string) { s.send(ports.Submit{Text: line}) }

// run types a line, and returns the events up to the end of its work.
func (s *session) run(line string) []ports.Event {
	s.t.Helper()
	from := len(s.seen)
	s.submit(line)
	await(s, func(status ports.Status) bool { return status.Busy })
	s.idle()
	return slices.Clone(s.seen[from:])
}

// idle returns the events up to the end of the work in progress.
func (s *session) idle() []ports.Event {
	s.t.Helper()
	from := len(s.seen)
	await(s, func(status ports.Status) bool { return status.Ready && !status.Busy })
	return slices.Clone(s.seen[from:])
}

// question waits for the next question, or the next state of an open one.
func (s *session) question() ports.Question {
	s.t.Helper()
	return await[ports.Question](s)
}

// answer presses Enter on a value.
func (s *session) answer(question ports.Question, value string) {
	s.send(ports.Answer{Question: question.ID, Value: value})
}

// await reads on to the next event of type E that meets all conditions.
func await[E ports.Event](s *session, conditions ...func(E) bool) E {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	for {
		if len(s.unread) == 0 {
			var err error
			if s.unread, err = s.agent.Next(ctx); err != nil {
				s.t.Fatalf("no such %T: %v. The last events:\n%s", *new(E), err, describeEvents(s.seen[max(0, len(s.seen)-15):]))
			}
		}
		event := s.unread[0].Event
		s.unread, s.seen = s.unread[1:], append(s.seen, event)
		if status, ok := event.(ports.Status); ok {
			s.status = status
		}
		if found, ok := event.(E); ok && !slices.ContainsFunc(conditions, func(met func(E) bool) bool { return !met(found) }) {
			return found
		}
		if quit, ok := event.(ports.Quit); ok {
			s.t.Fatalf("waited for %T, but the agent quit: %s", *new(E), quit.Error)
		}
	}
}

func describeEvents(events []ports.Event) string {
	var text strings.Builder
	for _, event := range events {
		data, _ := json.Marshal(event)
		fmt.Fprintf(&text, "%T %.400s\n", event, data)
	}
	return text.String()
}

// only returns the events of type E.
func only[E ports.Event](events []ports.Event) []E {
	var found []E
	for _, event := range events {
		if event, ok := event.(E); ok {
			found = append(found, event)
		}
	}
	return found
}

// noticeText joins the notices among events, a line each.
func noticeText(events []ports.Event) string {
	var lines []string
	for _, notice := range only[ports.Notice](events) {
		lines = append(lines, notice.Text)
	}
	return strings.Join(lines, "\n")
}

// request waits for the nth request to the model, counting from one.
func (w *world) request(n int) fake.Request {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(w.t.Context(), patience)
	defer cancel()
	request, err := w.Provider.Await(ctx, n)
	if err != nil {
		w.t.Fatal(err)
	}
	return request
}

// toolCall is a call with arguments given as pairs of name and value.
func toolCall(name string, arguments ...any) conversation.Call {
	object := map[string]any{}
	for pair := range slices.Chunk(arguments, 2) {
		object[pair[0].(string)] = pair[1]
	}
	data, _ := json.Marshal(object)
	return conversation.Call{Name: name, Arguments: string(data)}
}

// calling is a reply that makes calls, and saying one that is text.
func calling(calls ...conversation.Call) fake.Reply { return fake.Reply{Calls: calls} }
func saying(text string) fake.Reply                 { return fake.Reply{Text: text} }

func expectEqual[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

func expectContains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is missing from:\n%s", part, text)
		}
	}
}
