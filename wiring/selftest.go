package wiring

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"mirror/adapters/fake"
	"mirror/adapters/sqlite"
	"mirror/domain/conversation"
	"mirror/ports"
)

// selfTest runs a whole turn on the fakes and a temporary real store. It reads nothing of the user's.
func selfTest(ctx context.Context, out io.Writer) error {
	const file, prompt, answer = "/project/greeting.txt", "Greet the world.", "It now greets the world."
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	dir, err := os.MkdirTemp("", "mirror-self-test-")
	if err != nil {
		return fmt.Errorf("%w. Set TMPDIR to a folder that you can write", err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	launch := ports.Launch{
		Dir: filepath.Dir(file), ApprovalMode: "auto", APIKey: "self-test",
		Paths: ports.Paths{Home: "/home", Mirror: "/home/.mirror", StateDB: filepath.Join(dir, "state.db")},
	}
	fakes := NewFakes()
	fakes.Files.Put(file, "hello\n")
	call := func(name, arguments string) fake.Reply {
		return fake.Reply{Calls: []conversation.Call{{Name: name, Arguments: arguments}}}
	}
	fakes.Provider.Queue(
		call("read", `{"file_path":"greeting.txt"}`),
		call("edit", `{"file_path":"greeting.txt","old_string":"hello","new_string":"hello, world"}`),
		call("bash", `{"command":"echo done"}`),
		fake.Reply{Text: answer})

	var failed error
	check := func(name string, err error, got, want []string) {
		if err == nil && !slices.Equal(got, want) {
			err = fmt.Errorf("got %q, want %q", got, want)
		}
		if err != nil {
			failed = errors.New("the self-test failed. Install mirror again, and report it if that does not help")
			_, _ = fmt.Fprintf(out, "FAIL  %s: %v\n", name, err)
		} else {
			_, _ = fmt.Fprintln(out, "ok   ", name)
		}
	}
	transcript := []string{prompt, "read", "edit", "bash", answer}
	entries, err := turnOnStore(ctx, launch, fakes, prompt)
	check("a turn reads, edits, runs a command and answers", err, outline(entries), transcript)
	check("the edit reached the file", nil, []string{fakes.Files.Content(file)}, []string{"hello, world\n"})

	store, closeStore := sqlite.NewConversations(launch)
	defer closeStore()
	id, err := store.Latest(ctx, launch.Dir)
	if err == nil {
		_, entries, err = store.Load(ctx, id)
	}
	check("the conversation comes back from the database", err, outline(entries), transcript)
	return failed
}

// turnOnStore returns the entries of one turn, with the real store closed again.
func turnOnStore(ctx context.Context, launch ports.Launch, fakes *Fakes, prompt string) (entries []conversation.Entry, err error) {
	store, closeStore := sqlite.NewConversations(launch)
	defer closeStore()
	fakes.Store = store
	agent, stop := NewFakeAgent(launch, fakes)
	defer stop()
	agent.Send("", ports.Submit{Text: prompt})
	for err == nil {
		var events []ports.Envelope
		events, err = agent.Next(ctx)
		for _, envelope := range events {
			switch event := envelope.Event.(type) {
			case ports.Appended:
				entries = append(entries, event.Entry)
			case ports.TurnEnded:
				return entries, ports.Quit{Error: event.Error}.Err()
			case ports.Quit:
				return entries, event.Err()
			}
		}
	}
	return entries, err
}

// outline lists what was said, and the tools that were called and did not fail.
func outline(entries []conversation.Entry) (lines []string) {
	for _, entry := range entries {
		switch m := entry.Message; {
		case m == nil:
		case m.Result != nil && m.Result.Outcome == conversation.Succeeded:
			lines = append(lines, m.Result.Name)
		case m.Text != "":
			lines = append(lines, m.Text)
		}
	}
	return lines
}
