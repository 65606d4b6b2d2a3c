package tui

import (
	"fmt"
	"strings"
	"testing"

	"mirror/adapters/tui/terminal"
	"mirror/ports"
)

// benchmarkKey times a key, from its decoded form to the bytes for the terminal.
func benchmarkKey(b *testing.B, all ...ports.Event) {
	r := newRig(b, 120, 40)
	r.emulator = nil
	r.emit(all...)
	r.pass(typingPause)
	keys := []terminal.Input{{terminal.Key{Name: "1", Text: "1"}}, {terminal.Key{Name: "backspace"}}}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		r.update(keys[i%2])
	}
}

func BenchmarkKeyWhileStreaming(b *testing.B) {
	benchmarkKey(b, busyStatus(), ports.Delta{Text: strings.Repeat("some **streamed** words ", 100)})
}

func BenchmarkKeyAfter10000Messages(b *testing.B) {
	benchmarkKey(b, ports.Appearance{ScrollbackLimit: 1000}, longConversation(10000))
}

func BenchmarkKeyWithAMegabytePasted(b *testing.B) {
	benchmarkKey(b, ports.Draft{Text: strings.Repeat("a pasted line..\n", 1<<16)})
}

func BenchmarkKeyInAPickerOf5000Rows(b *testing.B) {
	question := ports.Question{ID: 1, Kind: ports.Select}
	for i := range 5000 {
		question.Choices = append(question.Choices, ports.Choice{Value: fmt.Sprint("model-", i), Detail: "what it is good for"})
	}
	benchmarkKey(b, question)
}
