package toolbox_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mirror/application/toolbox"
	"mirror/domain/conversation"
	"mirror/ports"
)

func tool(name, source, description string) ports.Tool {
	return ports.Tool{
		ToolSpec: conversation.ToolSpec{Name: name, Description: description, Parameters: json.RawMessage(`{ "type": "object" }`)},
		Source:   source,
		Prepare:  func(context.Context, ports.Workspace, string) (ports.Plan, error) { return ports.Plan{}, nil },
	}
}

// talk is a conversation that counts how often its requests start anew.
type talk struct {
	t        *testing.T
	history  conversation.History
	box      *toolbox.Box
	disabled []string
	setups   int
}

// step prepares a request with the given tools beside a common and a rare one, and checks those offered.
func (c *talk) step(want string, tools ...ports.Tool) {
	c.t.Helper()
	rare := tool("web", "", "Read a page. It is long.")
	rare.Rare = true
	c.box = toolbox.New(c.disabled)
	c.box.Add("all", append([]ports.Tool{tool("read", "", "Read a file."), rare}, tools...))
	setup, err := c.box.Setup(c.history, nil)
	if err != nil {
		c.t.Fatal(err)
	}
	for _, entry := range c.history.Update(setup) {
		if c.history.Add(entry); entry.Setup != nil {
			c.setups++
		}
	}
	var names []string
	for _, spec := range c.history.Setup().Tools {
		names = append(names, spec.Name)
	}
	if diff := cmp.Diff(want, fmt.Sprint(c.setups, names)); diff != "" {
		c.t.Fatal(diff)
	}
}

func (c *talk) load(query string) {
	c.t.Helper()
	plan, err := c.box.Tool("load_tools").Prepare(c.t.Context(), nil, fmt.Sprintf(`{"query":%q}`, query))
	if err != nil {
		c.t.Fatal(err)
	}
	output, _ := plan.Run(c.t.Context(), nil)
	call := conversation.Call{ID: "1", Name: "load_tools"}
	result := call.Answer(conversation.Succeeded, output.Text)
	result.Result.Load = output.Load
	c.history.Add(conversation.Entry{Message: &conversation.Message{Role: conversation.Assistant, Calls: []conversation.Call{call}}}, conversation.Entry{Message: result})
}

func TestARareToolIsAnnouncedAndStaysOnceLoaded(t *testing.T) {
	c := &talk{t: t}
	c.step("1 [read load_tools]")
	if diff := cmp.Diff("Tools that load_tools can load:\n- web: Read a page", c.history.Setup().System()); diff != "" {
		t.Fatal(diff)
	}
	c.load("read a page")
	c.step("2 [read load_tools web]")
	c.step("2 [read load_tools web]")
	c.disabled = []string{" Web"}
	c.step("3 [read load_tools]")
}

func TestASourceThatComesGoesOrChangesLeavesThePrefixAlone(t *testing.T) {
	early, late := tool("mcp__a__x", "a", "Old."), tool("mcp__b__y", "b", "Late.")
	c := &talk{t: t}
	c.step("1 [read load_tools mcp__a__x]", early)
	c.step("1 [read load_tools mcp__a__x]", late)
	if note := c.history.Messages()[0].Content(); !strings.Contains(note, "- from b: y") {
		t.Fatalf("the late tool is not announced: %s", note)
	}
	early.Description = "New."
	c.step("1 [read load_tools mcp__a__x]", late, early)
	c.load("mcp__b__y, mcp__a__x")
	c.step("2 [read load_tools mcp__a__x mcp__b__y]", late, early)
	c.step("2 [read load_tools mcp__a__x mcp__b__y]")
	if got := c.history.Setup().Tools[2].Description; got != "New." {
		t.Fatalf("the loaded description is %q", got)
	}
}

func TestASourcePastTheBudgetWaitsWhole(t *testing.T) {
	var tools []ports.Tool
	for i := range 500 {
		tools = append(tools, tool(fmt.Sprintf("mcp__big__tool_number_%d", i), "big", "Does something."))
	}
	c := &talk{t: t}
	c.step("1 [read load_tools mcp__small__x]", append(tools, tool("mcp__small__x", "small", "Small."))...)
	if size := len(c.history.Setup().System()); size > 5<<10 {
		t.Fatalf("the announcement has %d bytes", size)
	}
}

func BenchmarkAStepWith500Tools(b *testing.B) {
	var tools []ports.Tool
	for i := range 500 {
		tools = append(tools, tool(fmt.Sprintf("mcp__s%d__tool_%d", i/25, i), fmt.Sprint("s", i/25), "Does something."))
	}
	var history conversation.History
	for b.Loop() {
		box := toolbox.New(nil)
		box.Add("all", tools)
		setup, _ := box.Setup(history, nil)
		history.Add(history.Update(setup)...)
	}
}

func TestAShortWordFindsTheToolsThatHaveItWholeInTheirName(t *testing.T) {
	c := &talk{t: t}
	c.step("1 [read load_tools]")
	late := []ports.Tool{tool("mcp__git__prune", "git", ""), tool("mcp__git__get_pr", "git", "")}
	c.step("1 [read load_tools]", late...)
	c.load("PR")
	c.step("2 [read load_tools mcp__git__get_pr]", late...)
}
