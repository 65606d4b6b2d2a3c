// Package mcptest holds what the tests of MCP share: a real client with a scripted
// user, and servers on loopback.
package mcptest

import (
	"context"
	"net/http"
	"os"
	"sync/atomic"

	"mirror/adapters/fake"
	"mirror/adapters/files"
	"mirror/adapters/mcp"
	"mirror/adapters/shell"
	"mirror/ports"
)

// NewClient returns the real client, which keeps its sign-ins below dir, and what ends its programs.
func NewClient(dir string) (*mcp.Client, func()) {
	bash, stop := shell.New(func() []string { return nil })
	return mcp.New(ports.Launch{Version: "test", Paths: ports.Paths{Mirror: dir}}, bash, files.New(), os.LookupEnv, &fake.Log{}), stop
}

// Host is a user with a browser, who agrees to everything.
type Host struct {
	// Away makes them refuse to sign in.
	Away bool
	// Remote makes them paste the address that the browser ends at.
	Remote bool
	// Answer fills in forms. Without it, they accept the defaults.
	Answer  func(ports.MCPForm) map[string]any
	Changes chan struct{}
	SignIns atomic.Int32
}

// Changed implements ports.MCPHost.
func (h *Host) Changed() {
	select {
	case h.Changes <- struct{}{}:
	default:
	}
}

// MaySignIn implements ports.MCPHost.
func (h *Host) MaySignIn(context.Context) bool { return !h.Away }

// SignIn implements ports.MCPHost.
func (h *Host) SignIn(ctx context.Context, link string, paste func(string) error) error {
	h.SignIns.Add(1)
	browser := &http.Client{}
	if h.Remote {
		browser.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}
	page, err := browser.Get(link)
	if err != nil {
		return err
	}
	_ = page.Body.Close()
	if h.Remote {
		if err := paste(" " + page.Header.Get("Location") + "\n"); err != nil {
			return err
		}
	}
	<-ctx.Done()
	return ctx.Err()
}

// Fill implements ports.MCPHost.
func (h *Host) Fill(_ context.Context, form ports.MCPForm) (map[string]any, error) {
	if h.Answer != nil {
		return h.Answer(form), nil
	}
	return map[string]any{}, nil
}
