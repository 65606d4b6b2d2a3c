package lsp

import (
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"mirror/domain/diagnostic"
)

// The protocol has no word for "that is all", so a server is taken to have finished
// when it reports no work in progress and has been quiet for a while.
const (
	// quietWhenSure follows an answer that names the version which it is for.
	quietWhenSure = 100 * time.Millisecond
	// quietWhenUnsure follows one that does not: such servers send errors in several rounds.
	quietWhenUnsure = time.Second
	// quietWhenSilent is for no answer, which from such a server means no change.
	quietWhenSilent = 5 * time.Second
)

// board holds what a server has published.
type board struct {
	mu       sync.Mutex
	problems map[string][]diagnostic.Problem
	working  map[string]bool
	// path and version are the text that an answer is awaited for.
	path                string
	version             int
	answered, versioned bool
	news                chan struct{}
}

func newBoard() *board {
	return &board{problems: map[string][]diagnostic.Problem{}, working: map[string]bool{}, news: make(chan struct{}, 1)}
}

// findings are the problems in the awaited file and in all others.
type findings struct {
	own, others []diagnostic.Problem
	// whole is set if the server has published them for the awaited text.
	whole bool
}

type items []struct {
	Range    struct{ Start struct{ Line int } }
	Severity int
	Message  string
}

func (all items) errors(path string) (problems []diagnostic.Problem) {
	const errorSeverity = 1
	for _, item := range all {
		if item.Severity <= errorSeverity {
			problems = append(problems, diagnostic.Problem{Path: path, Line: item.Range.Start.Line + 1, Message: item.Message})
		}
	}
	return problems
}

// message has the parameters of all the methods that matter.
type message struct {
	URI         string
	Version     int
	Diagnostics items
	Token       json.RawMessage
	Value       struct{ Kind string }
}

// Handle implements jsonrpc2.Handler. It grants nothing that a server asks for, such as an edit.
func (b *board) Handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) {
	if !request.Notif {
		// A server that is writing may not read, so the answer must not hold up this reader.
		go func() { _ = conn.Reply(ctx, request.ID, nil) }()
		return
	}
	var m message
	if request.Params == nil || json.Unmarshal(*request.Params, &m) != nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case request.Method == "textDocument/publishDiagnostics":
		b.publish(m)
	case request.Method == "$/progress" && m.Value.Kind == "begin":
		b.working[string(m.Token)] = true
	case request.Method == "$/progress" && m.Value.Kind == "end":
		delete(b.working, string(m.Token))
	default:
		return
	}
	select {
	case b.news <- struct{}{}:
	default:
	}
}

func (b *board) publish(m message) {
	address, err := url.Parse(m.URI)
	if err != nil {
		return
	}
	path := address.Path
	b.versioned = b.versioned || m.Version > 0
	b.answered = b.answered || path == b.path && (m.Version == b.version || !b.versioned)
	b.problems[path] = m.Diagnostics.errors(path)
}

func (b *board) expect(path string, version int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.path, b.version, b.answered = path, version, false
}

// await returns once the server has finished with the expected text. With pulled,
// the file's own problems are known already.
func (b *board) await(ctx context.Context, pulled bool) (findings, error) {
	for {
		select {
		case <-b.news:
		case <-b.quiet(pulled):
			return b.all(), nil
		case <-ctx.Done():
			return findings{}, ctx.Err()
		}
	}
}

// quiet is nil while silence would prove nothing.
func (b *board) quiet(pulled bool) <-chan time.Time {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case len(b.working) > 0 && b.answered:
		return time.After(quietWhenSilent) // gopls shows a fault in a project as work that never ends
	case len(b.working) > 0:
		return nil
	case b.answered && b.versioned:
		return time.After(quietWhenSure)
	case b.answered || pulled:
		return time.After(quietWhenUnsure)
	}
	return time.After(quietWhenSilent)
}

func (b *board) all() findings {
	b.mu.Lock()
	defer b.mu.Unlock()
	found := findings{own: slices.Clone(b.problems[b.path]), whole: b.answered}
	for path, problems := range b.problems {
		if path != b.path {
			found.others = append(found.others, problems...)
		}
	}
	return found
}
