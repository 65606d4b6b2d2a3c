package ports

import (
	"context"
	"encoding/json"
	"errors"

	"mirror/domain/mcpserver"
)

// The errors of an MCP server that call for more than a message.
var (
	ErrSignIn = errors.New("it needs a sign-in")
	// ErrSessionLost reports a request that did not run, as the server has forgotten the session.
	ErrSessionLost = errors.New("it has forgotten the session")
)

// MCP reaches Model Context Protocol servers.
type MCP interface {
	// Connect starts or reaches a server within its start-up timeout. The session
	// outlives ctx. Time that the Host takes counts toward no timeout.
	Connect(ctx context.Context, dial MCPDial) (MCPSession, error)
	// SignOut deletes a saved sign-in, and reports whether there was one.
	SignOut(mcpserver.Definition) (bool, error)
}

// MCPDial is what a session needs.
type MCPDial struct {
	Server mcpserver.Definition
	// Dir is where a program runs, and the root that the server is told of.
	Dir  string
	Host MCPHost
	// Forms tells the server that someone may answer its questions.
	Forms bool
	// SignInAgain passes over the saved sign-in, which stays until a new one is made.
	SignInAgain bool
}

// MCPHost is what a session calls on, from any goroutine.
type MCPHost interface {
	// Changed says that the catalog may be out of date. It does not wait.
	Changed()
	// MaySignIn reports whether the user will sign in now. If not, the request fails with ErrSignIn.
	MaySignIn(ctx context.Context) bool
	// SignIn sends the user to link, and hands paste each address that they bring
	// back. It returns when ctx ends, or sooner with the reason to give up.
	SignIn(ctx context.Context, link string, paste func(address string) error) error
	// Fill puts a server's form to the user. It returns nil if they decline, and
	// an error if they neither answer nor decline.
	Fill(ctx context.Context, form MCPForm) (map[string]any, error)
}

// MCPSession is a connection to one server. Each request ends with its ctx, or at
// the server's timeout, and is then cancelled there too.
type MCPSession interface {
	// Catalog lists all pages of what the server offers now.
	Catalog(ctx context.Context) (MCPCatalog, error)
	// Call runs a tool. A failure that the tool itself reports is a result, not an error.
	Call(ctx context.Context, tool string, arguments json.RawMessage, progress func(string)) (MCPResult, error)
	// Resources lists the resources and their templates, as links.
	Resources(ctx context.Context) (MCPResult, error)
	Read(ctx context.Context, uri string) (MCPResult, error)
	Prompt(ctx context.Context, name string, arguments map[string]string) (MCPResult, error)
	// Context ends with the session; its cause says why.
	Context() context.Context
	// Close ends the session, and a program with all that it started.
	Close()
}

// MCPCatalog is what a server offers. It is cached in this form.
type MCPCatalog struct {
	Instructions string      `json:"instructions,omitempty"`
	Tools        []MCPTool   `json:"tools,omitempty"`
	Prompts      []MCPPrompt `json:"prompts,omitempty"`
}

// MCPTool is a tool as its server describes it.
type MCPTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"schema,omitempty"`
}

// MCPPrompt is a prompt that a server composes from arguments.
type MCPPrompt struct {
	Name        string     `json:"name"`
	Description string     `json:"description,omitempty"`
	Arguments   []MCPField `json:"arguments,omitempty"`
}

// MCPResult is a server's answer. What is neither text nor image is described in Text.
type MCPResult struct {
	Text   string
	Images [][]byte
	Failed bool
}

// MCPForm is a server's question: fields to fill in, or a page to visit.
type MCPForm struct {
	Message string
	Fields  []MCPField
	URL     string
}

// MCPField is an argument of a prompt or a field of a form.
type MCPField struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Required    bool   `json:"required,omitzero"`

	// The rest is for forms. Type is a JSON Schema type, and Check applies the field's rules.
	Title   string                `json:"-"`
	Type    string                `json:"-"`
	Default any                   `json:"-"`
	Choices []Choice              `json:"-"`
	Check   func(value any) error `json:"-"`
}
