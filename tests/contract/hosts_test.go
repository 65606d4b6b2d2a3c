//go:build unix

package contract_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mirror/adapters/fake"
	"mirror/ports"
	"mirror/tests/pythontest"
)

// hostedSource has a tool that does as its arguments say. hostedTwin does the same in Go.
const hostedSource = `
import asyncio, json, os, sys
from mirror.cli import actions, extension, host_tools

class Hosted(extension.Extension):
    definition = host_tools.ToolDefinition("do", "", {}, timeout_seconds=0.01)

    @classmethod
    def id(cls): return "hosted"

    def tools(self, context):
        self.context = context
        return [self]

    def reduce(self, state, action):
        if isinstance(action, actions.UserMessageObserved):
            self.context.dispatch(actions.ShowText(action.content))
            while action.content == "loop": pass
        return None, ()

    async def execute(self, arguments):
        match arguments:
            case "raise": raise KeyError("lost")
            case "crash": os._exit(3)
            case "print": print("stray")
            case "wait": print("waiting"); await asyncio.Event().wait()
            case "jam": print("waiting"); sum(range(1 << 62))
            case "ask": return await self.context.call_tool("ls", {})
            case "keys": arguments = os.environ.get("REFLECTION_API_KEY", "none")
        return host_tools.ToolResult(arguments, True)
`

func hostedTwin(ctx context.Context, client ports.HostClient, method string, data json.RawMessage) (any, error) {
	var given struct{ Arguments, Text string }
	_ = json.Unmarshal(data, &given)
	if method == "event" {
		return nil, client.Notified("show", data)
	}
	switch given.Arguments {
	case "raise":
		return nil, &ports.HostError{Message: "KeyError: 'lost'", Traceback: "Traceback"}
	case "crash":
		return nil, errors.New("exited with status 3")
	case "print":
		client.Output("stray\n")
	case "wait":
		client.Output("waiting\n")
		<-ctx.Done()
		return nil, ctx.Err()
	case "ask":
		return client.Called(ctx, "call_tool", nil)
	}
	return map[string]any{"content": given.Arguments}, nil
}

// hosted is a host with that extension in one workspace, and the client that it talks to.
type hosted struct {
	ports.Host
	printed, shown chan string
}

func (hosted) Progress(string)      {}
func (h hosted) Output(text string) { h.printed <- text }

func (h hosted) Notified(method string, data json.RawMessage) error {
	var given struct{ Text, Message string }
	err := json.Unmarshal(data, &given)
	if method == "show" || method == "failed" {
		h.shown <- given.Text + given.Message
	}
	return err
}

func (hosted) Called(_ context.Context, method string, _ json.RawMessage) (any, error) {
	return map[string]any{"content": "answer to " + method, "success": true}, nil
}

func startHosted(t testing.TB, hosts ports.Hosts, patience float64) hosted {
	t.Helper()
	dir := t.TempDir()
	h, path := hosted{printed: make(chan string, 100), shown: make(chan string, 100)}, filepath.Join(dir, "extension.py")
	var state map[string]any
	err := json.Unmarshal([]byte(`{"busy":false,"foreground":true,"model":"","effort":"","mode":"","view":"","conversation":"",
		"columns":80,"draft":"","approval":null,"config":null}`), &state)
	if err = errors.Join(err, os.WriteFile(path, []byte(hostedSource), 0o600)); err == nil {
		h.Host, err = hosts.Start(t.Context(), h)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(h.Close)
	if err := errors.Join(
		h.Call(t.Context(), "load", map[string]any{"protocol": 1, "path": path, "cwd": dir, "root": dir, "patience": patience}, nil),
		h.Call(t.Context(), "join", map[string]any{"workspace": "w", "state": state}, nil),
	); err != nil {
		t.Fatal(err)
	}
	return h
}

func (h hosted) do(ctx context.Context, what string) (string, error) {
	var result struct{ Content string }
	err := h.Call(ctx, "tool", map[string]any{"workspace": "w", "name": "hosted__do", "arguments": what}, &result)
	return result.Content, err
}

func (h hosted) answers(t *testing.T, what, want string) {
	t.Helper()
	got, err := h.do(t.Context(), what)
	failsWith(t, err, nil)
	same(t, got, want)
}

func (h hosted) prompt(text string) {
	h.Notify("event", map[string]any{"workspace": "w", "name": "prompt", "text": text})
}

// abandon cancels a call once it is under way.
func (h hosted) abandon(t *testing.T, what string) {
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-h.printed; cancel() }()
	_, err := h.do(ctx, what)
	failsWith(t, err, context.Canceled)
}

func TestHosts(t *testing.T) {
	for name, hosts := range map[string]func(*testing.T) ports.Hosts{
		"fake":   func(*testing.T) ports.Hosts { return &fake.Hosts{Program: hostedTwin} },
		"python": func(t *testing.T) ports.Hosts { return pythontest.Hosts(t, pythontest.Find(t)) },
	} {
		t.Run(name, func(t *testing.T) {
			hosts := hosts(t)
			h := startHosted(t, hosts, 10)
			t.Run("messages keep their order", func(t *testing.T) {
				words := strings.Fields("one two three four")
				for _, word := range words {
					h.prompt(word)
				}
				h.answers(t, "é\n\x00", "é\n\x00")
				same(t, []string{<-h.shown, <-h.shown, <-h.shown, <-h.shown}, words)
			})
			t.Run("a host can call back during a call", func(t *testing.T) { h.answers(t, "ask", "answer to call_tool") })
			t.Run("what it prints is kept apart", func(t *testing.T) {
				h.answers(t, "print", "print")
				same(t, <-h.printed, "stray\n")
			})
			t.Run("a fault has a traceback and ends only its call", func(t *testing.T) {
				_, err := h.do(t.Context(), "raise")
				fault, _ := errors.AsType[*ports.HostError](err)
				if fault == nil || !strings.HasPrefix(fault.Message, "KeyError: 'lost'") || !strings.HasPrefix(fault.Traceback, "Traceback") {
					t.Fatalf("got %#v", err)
				}
				h.answers(t, "alive", "alive")
			})
			t.Run("a cancelled call returns", func(t *testing.T) {
				h.abandon(t, "wait")
				h.answers(t, "alive", "alive")
			})
			t.Run("a crash fails the call, and no other host", func(t *testing.T) {
				other := startHosted(t, hosts, 10)
				_, err := other.do(t.Context(), "crash")
				failsWith(t, err, other.Wait())
				same(t, strings.HasSuffix(err.Error(), "exited with status 3"), true)
				h.answers(t, "alive", "alive")
			})
			t.Run("a closed host takes no call", func(t *testing.T) {
				h.Close()
				_, err := h.do(t.Context(), "alive")
				same(t, err != nil && h.Wait() != nil, true)
			})
		})
	}
}

func TestAPythonHookThatLoopsIsStoppedAtItsLine(t *testing.T) {
	h := startHosted(t, pythontest.Hosts(t, pythontest.Find(t)), 0.5)
	h.prompt("loop")
	same(t, []string{<-h.shown, <-h.shown}, []string{"loop", "Stalled: it ran too long without returning or awaiting (extension.py, line 18)"})
}

func TestAPythonHostThatJamsIsEndedWithATraceback(t *testing.T) {
	hosts := pythontest.Hosts(t, pythontest.Find(t))
	hosts.Grace = 50 * time.Millisecond
	h := startHosted(t, hosts, 10)
	h.abandon(t, "jam")
	same(t, h.Wait().Error(), "it no longer answers")
	var printed strings.Builder
	for len(h.printed) > 0 {
		printed.WriteString(<-h.printed)
	}
	same(t, strings.Contains(printed.String(), `extension.py", line 27 in execute`), true)
}

func TestAPythonHostGetsNoProviderKey(t *testing.T) {
	t.Setenv("REFLECTION_API_KEY", "secret")
	startHosted(t, pythontest.Hosts(t, pythontest.Find(t)), 10).answers(t, "keys", "none")
}

func BenchmarkPythonToolCall(b *testing.B) {
	h := startHosted(b, pythontest.Hosts(b, pythontest.Find(b)), 10)
	for b.Loop() {
		if _, err := h.do(b.Context(), "{}"); err != nil {
			b.Fatal(err)
		}
	}
}
