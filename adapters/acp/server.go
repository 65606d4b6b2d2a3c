// Package acp is the front end for editors: it serves the Agent Client Protocol,
// with an agent of its own for each session.
package acp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/google/uuid"

	"mirror/ports"
)

// Start starts an agent. The function shuts it down.
type Start func(ports.Launch) (ports.Agent, func())

// Serve answers an editor until in ends, out breaks or ctx ends, and then shuts every session down.
func Serve(ctx context.Context, launch ports.Launch, in io.Reader, out io.Writer, start Start) error {
	s := &server{launch: launch, start: start, sessions: map[sdk.SessionId]*session{}}
	s.link = newLink(out, s.announce)
	checked, feed := io.Pipe()
	s.conn = sdk.NewAgentSideConnection(s, s.link, checked)
	s.conn.SetLogger(slog.New(slog.DiscardHandler))
	go s.link.screen(in, feed)
	select {
	case <-ctx.Done():
	case <-s.link.ended:
	}
	s.mu.Lock()
	sessions := s.sessions
	s.sessions = nil
	s.mu.Unlock()
	var closing sync.WaitGroup
	for _, session := range sessions {
		closing.Go(session.close)
	}
	closing.Wait()
	s.link.awaitAnswers()
	return feed.Close()
}

// server implements the SDK's Agent and AgentLoader.
type server struct {
	launch ports.Launch
	start  Start
	link   *link
	conn   *sdk.AgentSideConnection

	mu sync.Mutex
	// sessions is nil once the server stops.
	sessions map[sdk.SessionId]*session
}

func (s *server) Initialize(context.Context, sdk.InitializeRequest) (sdk.InitializeResponse, error) {
	return sdk.InitializeResponse{
		ProtocolVersion: sdk.ProtocolVersionNumber,
		AgentInfo:       &sdk.Implementation{Name: "mirror", Version: s.launch.Version},
		AuthMethods:     []sdk.AuthMethod{},
		AgentCapabilities: sdk.AgentCapabilities{
			LoadSession:         true,
			McpCapabilities:     sdk.McpCapabilities{Http: true},
			PromptCapabilities:  sdk.PromptCapabilities{Image: true, EmbeddedContext: true},
			SessionCapabilities: sdk.SessionCapabilities{Close: &sdk.SessionCloseCapabilities{}},
		},
	}, nil
}

func (s *server) NewSession(ctx context.Context, request sdk.NewSessionRequest) (sdk.NewSessionResponse, error) {
	launch := s.launch
	launch.NewID = uuid.NewString()
	id := sdk.SessionId(launch.NewID)
	modes, err := s.open(ctx, id, launch, request.Cwd, request.McpServers)
	return sdk.NewSessionResponse{SessionId: id, Modes: modes}, err
}

func (s *server) LoadSession(ctx context.Context, request sdk.LoadSessionRequest) (sdk.LoadSessionResponse, error) {
	launch := s.launch
	if launch.ConversationID = string(request.SessionId); uuid.Validate(launch.ConversationID) != nil {
		return sdk.LoadSessionResponse{}, invalid("%q is not the ID of a session", request.SessionId)
	}
	s.end(request.SessionId) // an editor that reopens a session wants its history again
	modes, err := s.open(ctx, request.SessionId, launch, request.Cwd, request.McpServers)
	return sdk.LoadSessionResponse{Modes: modes}, err
}

func (s *server) open(ctx context.Context, id sdk.SessionId, launch ports.Launch, dir string, servers []sdk.McpServer) (modes *sdk.SessionModeState, err error) {
	if launch.Dir, err = folder(dir); err != nil {
		return nil, err
	}
	if launch.Servers, err = definitions(servers); err != nil {
		return nil, err
	}
	s.mu.Lock()
	if s.sessions == nil || s.sessions[id] != nil {
		s.mu.Unlock()
		return nil, failure(errors.New("the session is being opened already, or mirror is shutting down"))
	}
	opened := newSession(s, id, launch)
	s.sessions[id] = opened
	s.mu.Unlock()
	if modes, err = opened.awaitStart(ctx); err != nil {
		s.end(id)
	}
	return modes, err
}

func (s *server) find(id sdk.SessionId) (*session, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if found := s.sessions[id]; found != nil {
		return found, nil
	}
	return nil, invalid("there is no session %q. Use session/new or session/load", id)
}

func (s *server) end(id sdk.SessionId) {
	if found, err := s.find(id); err == nil {
		found.close()
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.sessions[id] == found {
			delete(s.sessions, id)
		}
	}
}

// announce is called once the editor has been told a session's ID.
func (s *server) announce(id sdk.SessionId) {
	if found, err := s.find(id); err == nil {
		found.update(func() { found.known = true })
	}
}

func (s *server) Prompt(ctx context.Context, request sdk.PromptRequest) (sdk.PromptResponse, error) {
	found, err := s.find(request.SessionId)
	if err != nil {
		return sdk.PromptResponse{}, err
	}
	submit, err := submission(request.Prompt)
	if err != nil {
		return sdk.PromptResponse{}, err
	}
	reason, err := found.prompt(ctx, submit)
	return sdk.PromptResponse{StopReason: reason}, err
}

// Cancel has nothing to do: the SDK has ended the prompt's context.
func (s *server) Cancel(context.Context, sdk.CancelNotification) error { return nil }

func (s *server) SetSessionMode(ctx context.Context, request sdk.SetSessionModeRequest) (sdk.SetSessionModeResponse, error) {
	found, err := s.find(request.SessionId)
	if err == nil {
		err = found.setMode(ctx, string(request.ModeId))
	}
	return sdk.SetSessionModeResponse{}, err
}

func (s *server) CloseSession(_ context.Context, request sdk.CloseSessionRequest) (sdk.CloseSessionResponse, error) {
	s.end(request.SessionId)
	return sdk.CloseSessionResponse{}, nil
}

func (s *server) Authenticate(context.Context, sdk.AuthenticateRequest) (sdk.AuthenticateResponse, error) {
	return sdk.AuthenticateResponse{}, nil
}

func (s *server) Logout(context.Context, sdk.LogoutRequest) (sdk.LogoutResponse, error) {
	return sdk.LogoutResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodLogout)
}

func (s *server) DeleteSession(context.Context, sdk.DeleteSessionRequest) (sdk.DeleteSessionResponse, error) {
	return sdk.DeleteSessionResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodSessionDelete)
}

func (s *server) ListSessions(context.Context, sdk.ListSessionsRequest) (sdk.ListSessionsResponse, error) {
	return sdk.ListSessionsResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodSessionList)
}

func (s *server) ResumeSession(context.Context, sdk.ResumeSessionRequest) (sdk.ResumeSessionResponse, error) {
	return sdk.ResumeSessionResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodSessionResume)
}

func (s *server) SetSessionConfigOption(context.Context, sdk.SetSessionConfigOptionRequest) (sdk.SetSessionConfigOptionResponse, error) {
	return sdk.SetSessionConfigOptionResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodSessionSetConfigOption)
}

// invalid and failure have the cause in the message, which is what editors show.
func invalid(format string, args ...any) error {
	return sdk.NewRequestError(sdk.NewInvalidParams(nil).Code, fmt.Sprintf(format, args...), nil)
}

func failure(err error) error {
	return sdk.NewRequestError(sdk.NewInternalError(nil).Code, err.Error(), nil)
}
