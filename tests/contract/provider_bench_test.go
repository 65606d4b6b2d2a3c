package contract_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"mirror/domain/conversation"
	"mirror/ports"
	"mirror/tests/modelserver"
)

// benchExchange has a history of so many kilobytes, and a server that does nothing
// but read each request and replay the reply.
func benchExchange(b *testing.B, service string, kilobytes int, reply modelserver.Reply) *exchange {
	k := newExchange(b, service)
	k.step(reply)
	canned := k.server.Render(reply)
	k.server.Handle("POST /canned/", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, canned)
	})
	k.endpoint.BaseURL = k.server.URL + "/canned"
	for i := range kilobytes / 4 {
		k.add(benchStep(i)...)
	}
	k.resume()
	return k
}

func benchStep(n int) []*conversation.Message {
	call := readCall(fmt.Sprint("step_", n), "main.go")
	output := strings.Repeat("\tif err := run(\"step\"); err != nil { return fmt.Errorf(err) }\n", 66)
	return []*conversation.Message{{Role: conversation.Assistant, Calls: []conversation.Call{call}}, call.Answer(conversation.Succeeded, output)}
}

func (k *exchange) benchStream() {
	if _, err := k.client.Stream(k.t.Context(), k.request, func(ports.Delta) {}); err != nil {
		k.t.Fatal(err)
	}
}

func BenchmarkProviderStep(b *testing.B) {
	for _, kilobytes := range []int{400, 1024} {
		for _, service := range protocolServices() {
			b.Run(fmt.Sprintf("%dKB/%s", kilobytes, service), func(b *testing.B) {
				k := benchExchange(b, service, kilobytes, thoughtfulCall())
				k.request.Messages = slices.Grow(k.request.Messages, 2)
				history := k.request.Messages
				k.benchStream()
				b.ReportAllocs()
				for b.Loop() {
					k.request.Messages = append(history, benchStep(-1)...)
					k.benchStream()
				}
			})
		}
	}
}

func BenchmarkProviderResume800KB(b *testing.B) {
	k := benchExchange(b, "openai-chat-completions", 800, thoughtfulCall())
	b.ReportAllocs()
	for b.Loop() {
		k.client = k.provider.Open(k.endpoint)
		k.benchStream()
	}
}

func BenchmarkProvider10000Deltas(b *testing.B) {
	for _, service := range []string{"openai-chat-completions", "openai", "anthropic"} {
		b.Run(service, func(b *testing.B) {
			k := benchExchange(b, service, 0, modelserver.Reply{Text: strings.Repeat("word ", 10000)})
			b.ReportAllocs()
			for b.Loop() {
				k.benchStream()
			}
		})
	}
}
