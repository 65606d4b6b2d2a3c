package tui

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"mirror/domain/conversation"
	"mirror/ports"
)

func BenchmarkReplayOfTenThousandEvents(b *testing.B) {
	var events []ports.Envelope
	for i := range 5000 {
		call := conversation.Call{ID: fmt.Sprint(i), Name: "read"}
		for _, m := range []*conversation.Message{
			{Role: conversation.Assistant, Text: "Let me **read** `main.go`:\n\n```go\nfunc main() { run(1) }\n```", Calls: []conversation.Call{call}},
			call.Answer(conversation.Succeeded, strings.Repeat("a line of the file\n", 30)),
		} {
			events = append(events, ports.Envelope{Event: ports.Appended{Entry: conversation.Entry{Message: m}}})
		}
	}
	for b.Loop() {
		if err := Replay(b.Context(), events, io.Discard); err != nil {
			b.Fatal(err)
		}
	}
}
