package fake

import (
	"context"
	"strings"
	"sync"

	"mirror/domain/diagnostic"
	"mirror/ports"
)

// LanguageServers are servers that object to each line with a word that starts with
// "undefined_". Set the fields before the first starts.
type LanguageServers struct {
	// Installed are the names of the programs that there are.
	Installed []string
	// Meanwhile, if set, is called for each revision and may block. Its error is a crash.
	Meanwhile func(context.Context, ports.Revision) error

	mu      sync.Mutex
	started []*LanguageServer
}

// LanguageServer is one that was started.
type LanguageServer struct {
	Job ports.Job
	// Life ends when the server does.
	Life context.Context

	end       context.CancelCauseFunc
	meanwhile func(context.Context, ports.Revision) error
}

// Started returns all servers so far.
func (l *LanguageServers) Started() []*LanguageServer {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.started
}

// Start implements ports.LanguageServers.
func (l *LanguageServers) Start(ctx context.Context, job ports.Job, _ map[string]any) (ports.LanguageServer, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, program := range l.Installed {
		if strings.Contains(job.Script, program) {
			server := &LanguageServer{Job: job, meanwhile: l.Meanwhile}
			server.Life, server.end = context.WithCancelCause(ctx)
			l.started = append(l.started, server)
			return server, nil
		}
	}
	return nil, ports.ErrNotInstalled
}

// Compare implements ports.LanguageServer.
func (s *LanguageServer) Compare(r ports.Revision) (before, after []diagnostic.Problem, err error) {
	if s.meanwhile != nil {
		if err := s.meanwhile(s.Life, r); err != nil {
			s.end(err)
		}
	}
	return undefinedIn(r.Path, r.Before), undefinedIn(r.Path, r.After), context.Cause(s.Life)
}

func undefinedIn(path, text string) (problems []diagnostic.Problem) {
	for i, line := range strings.Split(text, "\n") {
		for word := range strings.FieldsSeq(line) {
			if strings.HasPrefix(word, "undefined_") {
				problems = append(problems, diagnostic.Problem{Path: path, Line: i + 1, Message: word + " is not defined"})
			}
		}
	}
	return problems
}
