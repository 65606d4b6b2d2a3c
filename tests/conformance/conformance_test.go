// Package conformance_test runs the official MCP conformance suite on mirror's client.
package conformance_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mirror/domain/mcpserver"
	"mirror/ports"
	"mirror/tests/mcptest"
)

// The suite starts this test binary as the client, with the server's address last.
func TestMain(m *testing.M) {
	if os.Getenv("MCP_CONFORMANCE_SCENARIO") == "" {
		m.Run()
	} else if err := useServer(context.Background(), os.Args[len(os.Args)-1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func TestEveryScenarioOfTheCoreProtocolPasses(t *testing.T) {
	suite := mcptest.Installed(t, "conformance")
	listed, err := exec.CommandContext(t.Context(), suite, "list", "--client").Output()
	if err != nil {
		t.Fatalf("the suite needs Node 22: %v", err)
	}
	// The others are marked [extension]: sign-ins for machines and enterprises, and DPoP.
	scenarios := regexp.MustCompile(`- (\S+) \[\d`).FindAllStringSubmatch(string(listed), -1)
	if len(scenarios) != 38 {
		t.Errorf("the suite has %d scenarios; update this count and the one in docs/mcp.md", len(scenarios))
	}
	for _, scenario := range scenarios {
		t.Run(scenario[1], func(t *testing.T) {
			command := exec.CommandContext(t.Context(), suite, "client", "--command", os.Args[0], "--scenario", scenario[1])
			command.Dir = t.TempDir()
			if output, err := command.CombinedOutput(); err != nil || !strings.Contains(string(output), "OVERALL: PASSED") {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}

type toolCall struct {
	Name      string
	Arguments json.RawMessage
}

// useServer connects as /connect does, and uses all that the server offers.
func useServer(ctx context.Context, url string) error {
	var given struct {
		ClientID     string `json:"client_id"`
		ClientSecret string `json:"client_secret"`
		ToolCalls    []toolCall
	}
	_ = json.Unmarshal([]byte(os.Getenv("MCP_CONFORMANCE_CONTEXT")), &given)
	if os.Getenv("MCP_CONFORMANCE_SCENARIO") == "auth/basic-cimd" {
		given.ClientID = "https://conformance-test.local/client-metadata.json"
	}
	dir, err := os.MkdirTemp("", "mirror-conformance-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	_ = free.Close()
	client, stop := mcptest.NewClient(dir)
	defer stop()
	session, err := client.Connect(ctx, ports.MCPDial{Dir: dir, Forms: true, Host: &mcptest.Host{Answer: agree}, Server: mcpserver.Definition{
		Name: "suite", URL: url,
		OAuth: mcpserver.OAuth{Credential: "suite", ClientID: given.ClientID, ClientSecret: given.ClientSecret, CallbackPort: free.Addr().(*net.TCPAddr).Port},
	}})
	if err != nil {
		return err
	}
	defer session.Close()
	catalog, err := session.Catalog(ctx)
	if err != nil {
		return err
	}
	if given.ToolCalls == nil {
		given.ToolCalls = callsOf(catalog.Tools)
	}
	// The suite judges what it receives, and some of its tools are meant to fail.
	report := func(_ ports.MCPResult, err error) { fmt.Fprintln(os.Stderr, err) }
	for _, call := range given.ToolCalls {
		report(session.Call(ctx, call.Name, call.Arguments, func(string) {}))
	}
	for _, prompt := range catalog.Prompts {
		report(session.Prompt(ctx, prompt.Name, nil))
	}
	resources, _ := session.Resources(ctx)
	if words := strings.Fields(resources.Text); len(words) > 1 {
		report(session.Read(ctx, words[1]))
	}
	return nil
}

func callsOf(tools []ports.MCPTool) (calls []toolCall) {
	arguments := map[string]string{"add_numbers": `{"a":5,"b":3}`, "valid_tool": `{"region":"us-west1"}`}
	if at := slices.IndexFunc(tools, func(t ports.MCPTool) bool { return t.Name == "json_schema_2020_12_tool" }); at >= 0 {
		arguments["json_schema_echo"] = `{"schema":` + string(tools[at].Schema) + `}`
	}
	for _, tool := range tools {
		if arguments[tool.Name] == "" {
			arguments[tool.Name] = "{}"
		}
		calls = append(calls, toolCall{tool.Name, json.RawMessage(arguments[tool.Name])})
	}
	return calls
}

// agree says yes where there is no default.
func agree(form ports.MCPForm) map[string]any {
	values := map[string]any{}
	for _, field := range form.Fields {
		if field.Type == "boolean" && field.Default == nil {
			values[field.Name] = true
		}
	}
	return values
}
