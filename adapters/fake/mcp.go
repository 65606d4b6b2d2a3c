package fake

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"mirror/domain/mcpserver"
	"mirror/ports"
)

// MCPServer is a server in memory. Its fields are set before it is served.
type MCPServer struct {
	Catalog ports.MCPCatalog
	// Call runs its tools. Without it, each tool returns its name and arguments.
	Call func(ctx context.Context, call MCPCall) (ports.MCPResult, error)
	// Resources are texts by URI.
	Resources map[string]string
	// Ready, if set, holds up each start until it is closed.
	Ready <-chan struct{}
	// Protected makes it ask for a sign-in, which ends when MCPRedirect is pasted.
	Protected bool
}

// MCPRedirect is where the browser ends after a sign-in.
const MCPRedirect = "http://127.0.0.1:1/oauth/callback?code=fake"

// MCPCall is a call that has reached a server.
type MCPCall struct {
	Tool, Arguments string
	Progress        func(string)
	Fill            func(context.Context, ports.MCPForm) (map[string]any, error)
}

// MCP implements ports.MCP. It finds a server by the URL or command of a definition.
type MCP struct {
	mu       sync.Mutex
	servers  map[string]MCPServer
	sessions []*mcpSession
	signedIn map[string]string
}

// NewMCP returns a world with no servers.
func NewMCP() *MCP { return &MCP{servers: map[string]MCPServer{}, signedIn: map[string]string{}} }

// Serve puts a server at an address or command, and tells its clients of the change.
func (m *MCP) Serve(at string, server MCPServer) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.servers[at] = server
	for _, s := range m.sessions {
		if s.at == at && s.ctx.Err() == nil {
			s.Host.Changed()
		}
	}
}

// Kill ends the sessions of a server.
func (m *MCP) Kill(at string, cause error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, s := range m.sessions {
		if s.at == at {
			s.end(cause)
		}
	}
}

// Live returns the definitions behind the open sessions.
func (m *MCP) Live() (live []mcpserver.Definition) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, s := range m.sessions {
		if s.ctx.Err() == nil {
			live = append(live, s.Server)
		}
	}
	return live
}

// Connect implements ports.MCP.
func (m *MCP) Connect(ctx context.Context, dial ports.MCPDial) (ports.MCPSession, error) {
	s := &mcpSession{MCPDial: dial, world: m, at: cmp.Or(dial.Server.URL, dial.Server.Command)}
	s.ctx, s.end = context.WithCancelCause(context.Background())
	server, err := s.reach(ctx)
	if err == nil && server.Ready != nil {
		select {
		case <-server.Ready:
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sessions = append(m.sessions, s)
	return s, nil
}

// SignOut implements ports.MCP.
func (m *MCP) SignOut(server mcpserver.Definition) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	_, had := m.signedIn[server.OAuth.Credential]
	delete(m.signedIn, server.OAuth.Credential)
	return had, nil
}

type mcpSession struct {
	ports.MCPDial
	world *MCP
	at    string
	ctx   context.Context
	end   context.CancelCauseFunc
}

// reach returns the server as it is now, once the user is signed in.
func (s *mcpSession) reach(ctx context.Context) (MCPServer, error) {
	m := s.world
	m.mu.Lock()
	server, found := m.servers[s.at]
	signedIn := m.signedIn[s.Server.OAuth.Credential] == s.at && !s.SignInAgain
	m.mu.Unlock()
	switch {
	case s.ctx.Err() != nil:
		return server, context.Cause(s.ctx)
	case !found:
		return server, errors.New("nothing answers there")
	case !server.Protected || signedIn:
		return server, ctx.Err()
	case !s.Host.MaySignIn(ctx):
		return server, ports.ErrSignIn
	}
	waiting, done := context.WithCancel(ctx)
	defer done()
	err := s.Host.SignIn(waiting, s.at+"/authorize", func(address string) error {
		if strings.TrimSpace(address) != MCPRedirect {
			return errors.New("that is not the address that this sign-in ended at")
		}
		done()
		return nil
	})
	if waiting.Err() == nil || ctx.Err() != nil {
		return server, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.signedIn[s.Server.OAuth.Credential], s.SignInAgain = s.at, false
	return server, nil
}

func (s *mcpSession) Context() context.Context { return s.ctx }
func (s *mcpSession) Close()                   { s.end(errors.New("it was closed")) }

func (s *mcpSession) Catalog(ctx context.Context) (ports.MCPCatalog, error) {
	server, err := s.reach(ctx)
	return server.Catalog, err
}

func (s *mcpSession) Call(ctx context.Context, tool string, arguments json.RawMessage, progress func(string)) (ports.MCPResult, error) {
	server, err := s.reach(ctx)
	switch {
	case err != nil:
		return ports.MCPResult{}, err
	case !slices.ContainsFunc(server.Catalog.Tools, func(t ports.MCPTool) bool { return t.Name == tool }):
		return ports.MCPResult{}, fmt.Errorf("it answered: unknown tool %q", tool)
	case server.Call == nil:
		return ports.MCPResult{Text: tool + " " + string(arguments)}, nil
	}
	return server.Call(ctx, MCPCall{Tool: tool, Arguments: string(arguments), Progress: progress, Fill: s.Host.Fill})
}

func (s *mcpSession) Resources(ctx context.Context) (ports.MCPResult, error) {
	server, err := s.reach(ctx)
	var lines []string
	for _, uri := range slices.Sorted(maps.Keys(server.Resources)) {
		lines = append(lines, "Resource "+uri)
	}
	return ports.MCPResult{Text: strings.Join(lines, "\n")}, err
}

func (s *mcpSession) Read(ctx context.Context, uri string) (ports.MCPResult, error) {
	server, err := s.reach(ctx)
	text, found := server.Resources[uri]
	if err == nil && !found {
		err = errors.New("it answered: Resource not found")
	}
	return ports.MCPResult{Text: text}, err
}

// Prompt composes a prompt of its name and arguments.
func (s *mcpSession) Prompt(ctx context.Context, name string, arguments map[string]string) (ports.MCPResult, error) {
	_, err := s.reach(ctx)
	return ports.MCPResult{Text: fmt.Sprint(name, " ", arguments)}, err
}
