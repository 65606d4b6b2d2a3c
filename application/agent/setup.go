package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"mirror/domain/approval"
	"mirror/domain/conversation"
	"mirror/domain/setting"
	"mirror/ports"
)

// Setup implements ports.Transcript.
func (w *Workspace) Setup(ctx context.Context) (*conversation.Setup, error) {
	return w.setup(ctx, w.tools())
}

// setup is in the form that comes back from the store, so that a resumed
// conversation finds it unchanged.
func (w *Workspace) setup(ctx context.Context, tools []ports.Tool) (*conversation.Setup, error) {
	setup := &conversation.Setup{}
	for _, extension := range w.enabled() {
		if extension.Sections == nil {
			continue
		}
		sections, err := extension.Sections(ctx, w)
		if err != nil {
			return nil, err
		}
		for _, section := range sections {
			if section.Name, section.Text = storable(section.Name), storable(strings.TrimSpace(section.Text)); section.Text != "" {
				setup.Sections = append(setup.Sections, section)
			}
		}
	}
	for _, tool := range tools {
		var schema bytes.Buffer
		if err := json.Compact(&schema, tool.Parameters); err != nil {
			return nil, fmt.Errorf("the parameters of tool %s are not JSON: %w", tool.Name, err)
		}
		setup.Tools = append(setup.Tools, conversation.ToolSpec{Name: tool.Name, Description: storable(tool.Description), Parameters: schema.Bytes()})
	}
	return setup, nil
}

// storable returns text as it will be after a trip through JSON.
func storable(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// tools returns those that the model may call.
func (w *Workspace) tools() []ports.Tool {
	var tools []ports.Tool
	for _, extension := range w.enabled() {
		if extension.Tools != nil {
			tools = append(tools, extension.Tools(w)...)
		}
	}
	disabled := setting.Get[[]string](w.Settings(), disabledToolsField)
	return slices.DeleteFunc(tools, func(tool ports.Tool) bool {
		return slices.ContainsFunc(disabled, func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), tool.Name) })
	})
}

// Policy implements ports.Controls.
func (w *Workspace) Policy() approval.Policy {
	policy := approval.Policy{Mode: w.Status().Mode, Readable: []string{w.dir}}
	for _, extension := range w.enabled() {
		if extension.Readable != nil {
			policy.Readable = append(policy.Readable, extension.Readable(w)...)
		}
	}
	return policy
}
