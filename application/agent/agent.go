// Package agent is mirror's core: it owns the workspaces, runs their turns and
// commands, and serves the inbound port.
package agent

import (
	"context"

	"mirror/domain/model"
	"mirror/ports"
)

// Inference knows which model to ask, where, and within what limits.
type Inference interface {
	// Select returns the model that a workspace starts with.
	Select(context.Context, ports.Workspace) (model.Selection, error)
	// Connect returns the address and key for a request. It may ask the user.
	Connect(context.Context, ports.Workspace, model.Selection) (model.Endpoint, error)
	Info(context.Context, ports.Workspace, model.Selection) model.Info
	// Fit completes a request with what the model takes.
	Fit(ctx context.Context, w ports.Workspace, s model.Selection, r ports.ModelRequest, promptTokens int) ports.ModelRequest
}

// Parts is what an Agent is made of.
type Parts struct {
	Launch        ports.Launch
	Conversations ports.Conversations
	Prompts       ports.Prompts
	Config        ports.Config
	Provider      ports.Provider
	Clock         ports.Clock
	Log           ports.Log
	Inference     Inference
	Extensions    []ports.Extension
}

// Agent implements ports.Agent.
type Agent struct {
	parts   Parts
	outbox  *outbox
	prompts *promptHistory
	home    *Workspace
}

// New starts the launch workspace and does not wait for it. The function shuts
// the agent down, and returns once all that it knows is stored.
func New(parts Parts) (*Agent, func()) {
	a := &Agent{parts: parts, outbox: newOutbox(), prompts: newPromptHistory(parts.Prompts, parts.Clock)}
	a.parts.Extensions = append([]ports.Extension{a.coreExtension()}, parts.Extensions...)
	a.home = newWorkspace(a, parts.Launch.Dir)
	return a, func() {
		a.home.close()
		a.prompts.close()
		a.outbox.close()
	}
}

// Send implements ports.Agent.
func (a *Agent) Send(workspace string, request ports.Request) {
	if workspace == "" || workspace == a.home.dir {
		a.home.Send(request)
	}
}

// Next implements ports.Agent.
func (a *Agent) Next(ctx context.Context) ([]ports.Envelope, error) {
	return a.outbox.next(ctx)
}
