package contract_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"mirror/adapters/fake"
	"mirror/domain/mcpserver"
	"mirror/ports"
	"mirror/tests/mcptest"
)

// mcpRig is a client and a server with the tools "echo" and "wait", a prompt and a resource.
type mcpRig struct {
	ports.MCP
	dial    ports.MCPDial
	host    *mcptest.Host
	addTool func(name string)
	// cancelled is closed when the server learns that "wait" was given up.
	cancelled chan struct{}
}

func eachMCP(t *testing.T, test func(*testing.T, mcpRig)) {
	rig := func(client ports.MCP, url string) mcpRig {
		host := &mcptest.Host{Changes: make(chan struct{}, 1)}
		return mcpRig{MCP: client, host: host, cancelled: make(chan struct{}), dial: ports.MCPDial{Server: mcpserver.Definition{URL: url}, Dir: "/", Host: host}}
	}
	t.Run("sdk", func(t *testing.T) {
		server := mcptest.NewServer()
		client, stop := mcptest.NewClient(t.TempDir())
		defer stop()
		r := rig(client, mcptest.Listen(t, mcptest.Handler(server)))
		r.addTool = func(name string) {
			mcptest.AddTool(server, name, func(ctx context.Context, call *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
				_ = call.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: call.Params.GetProgressToken(), Progress: 1, Total: 2})
				<-ctx.Done()
				close(r.cancelled)
				return nil, ctx.Err()
			})
		}
		r.addTool("wait")
		server.AddResource(&sdk.Resource{URI: "note://a"}, func(context.Context, *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
			return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{Text: "A"}}}, nil
		})
		server.AddPrompt(&sdk.Prompt{Name: "p"}, func(_ context.Context, get *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
			return &sdk.GetPromptResult{Messages: []*sdk.PromptMessage{{Role: "user", Content: &sdk.TextContent{Text: fmt.Sprint("p ", get.Params.Arguments)}}}}, nil
		})
		test(t, r)
	})
	t.Run("fake", func(t *testing.T) {
		world := fake.NewMCP()
		r := rig(world, "https://a.test")
		server := fake.MCPServer{Resources: map[string]string{"note://a": "A"}, Call: func(ctx context.Context, call fake.MCPCall) (ports.MCPResult, error) {
			if call.Tool == "echo" {
				return ports.MCPResult{Text: "echo " + call.Arguments}, nil
			}
			call.Progress("1/2\n")
			<-ctx.Done()
			close(r.cancelled)
			return ports.MCPResult{}, ctx.Err()
		}}
		r.addTool = func(name string) {
			server.Catalog.Tools = append(server.Catalog.Tools, ports.MCPTool{Name: name})
			world.Serve("https://a.test", server)
		}
		r.addTool("echo")
		r.addTool("wait")
		test(t, r)
	})
}

func (r mcpRig) session(t *testing.T) ports.MCPSession {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel() // the session outlives it
	session, err := r.Connect(ctx, r.dial)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(session.Close)
	return session
}

func TestMCPServesToolsResourcesAndPromptsUntilClosed(t *testing.T) {
	eachMCP(t, func(t *testing.T, r mcpRig) {
		session, ctx := r.session(t), t.Context()
		var got []string
		keep := func(result ports.MCPResult, err error) { got = append(got, fmt.Sprint(result.Text, "|", err)) }
		keep(session.Call(ctx, "echo", json.RawMessage(`{"n":12345678901234567890}`), func(string) {}))
		keep(session.Call(ctx, "none", json.RawMessage(`{}`), func(string) {}))
		keep(session.Resources(ctx))
		keep(session.Read(ctx, "note://a"))
		keep(session.Read(ctx, "note://b"))
		keep(session.Prompt(ctx, "p", map[string]string{"a": "b"}))
		want := []string{
			`echo {"n":12345678901234567890}|<nil>`, `|it answered: unknown tool "none"`,
			"Resource note://a|<nil>", "A|<nil>", "|it answered: Resource not found", "p map[a:b]|<nil>",
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
		session.Close()
		if _, err := session.Catalog(ctx); err == nil || session.Context().Err() == nil {
			t.Error("the session outlived Close")
		}
	})
}

func TestMCPTellsOfAChangedListAndReadsAllItsPages(t *testing.T) {
	eachMCP(t, func(t *testing.T, r mcpRig) {
		session := r.session(t)
		r.addTool("zoom")
		<-r.host.Changes
		catalog, err := session.Catalog(t.Context())
		var names []string
		for _, tool := range catalog.Tools {
			names = append(names, tool.Name)
		}
		if diff := cmp.Diff([]string{"echo", "wait", "zoom"}, names); diff != "" || err != nil {
			t.Error(diff, err)
		}
	})
}

func TestMCPReportsProgressAndCancelsAtTheServer(t *testing.T) {
	eachMCP(t, func(t *testing.T, r mcpRig) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var progress string
		_, err := r.session(t).Call(ctx, "wait", json.RawMessage("{}"), func(text string) { progress = text; cancel() })
		if <-r.cancelled; !errors.Is(err, context.Canceled) || progress != "1/2\n" {
			t.Errorf("got %q, %v", progress, err)
		}
	})
}
