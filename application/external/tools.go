package external

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"mirror/application/capture"
	"mirror/domain/approval"
	"mirror/domain/conversation"
	"mirror/ports"
)

// maxResult is the most of a tool's result that the model gets.
const maxResult = 30_000

// tool is a model's tool as the protocol has it.
type tool struct {
	Name, Description string
	Parameters        json.RawMessage
	NeedsApproval     bool `json:"needs_approval"`
	// Timeout is in seconds.
	Timeout float64
}

// result is the outcome of a call, whichever side made it.
type result struct {
	Content string `json:"content"`
	Success bool   `json:"success"`
	Display string `json:"display,omitempty"`
}

func (m *member) listTools(ports.Workspace) []ports.Tool {
	m.e.mu.Lock()
	defer m.e.mu.Unlock()
	return m.tools
}

func (m *member) setTools(declared []tool) {
	var tools []ports.Tool
	for _, t := range declared {
		tools = append(tools, ports.Tool{
			ToolSpec: conversation.ToolSpec{Name: t.Name, Description: t.Description, Parameters: t.Parameters},
			Source:   m.source.name,
			Prepare: func(_ context.Context, _ ports.Workspace, arguments string) (ports.Plan, error) {
				return m.plan(t, cmp.Or(strings.TrimSpace(arguments), "{}"))
			},
		})
	}
	m.e.locked(func() { m.tools = tools })
}

func (m *member) plan(t tool, arguments string) (ports.Plan, error) {
	if arguments[0] != '{' || !json.Valid([]byte(arguments)) {
		return ports.Plan{}, errors.New("the arguments must be a JSON object")
	}
	effect := approval.Execute
	if !t.NeedsApproval {
		effect = approval.Read
	}
	return ports.Plan{
		Action:  approval.Action{Effect: effect},
		Preview: ports.Preview{Subject: arguments},
		Run: func(ctx context.Context, _ func(string)) (ports.Output, error) {
			var answer result
			limit := time.Duration(t.Timeout * float64(time.Second))
			err := m.call(ctx, limit, "tool", params{"workspace": m.w.Dir(), "name": t.Name, "arguments": arguments}, &answer)
			if err != nil {
				if ctx.Err() == nil {
					m.record(m.w, err)
				}
				return ports.Output{}, fmt.Errorf("extension %s failed: %w", m.source.name, err)
			}
			return ports.Output{Text: capture.Ends(answer.Content, maxResult), Display: capture.Ends(answer.Display, maxResult), Failed: !answer.Success}, nil
		},
	}, nil
}
