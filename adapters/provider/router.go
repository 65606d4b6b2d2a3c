// Package provider reaches model servers over HTTP. Each protocol is a package
// below it, and package link is what they share.
package provider

import (
	"context"
	"strings"

	"mirror/adapters/provider/anthropic"
	"mirror/adapters/provider/chat"
	"mirror/adapters/provider/codex"
	"mirror/adapters/provider/gemini"
	"mirror/adapters/provider/link"
	"mirror/adapters/provider/ollama"
	"mirror/adapters/provider/responses"
	"mirror/domain/model"
	"mirror/ports"
)

// Router implements ports.Provider by picking each endpoint's protocol.
type Router struct {
	transport *link.Transport
	pictures  ports.Pictures
	plan      *codex.Plan
}

// NewRouter returns a router that has no connections yet.
func NewRouter(transport *link.Transport, pictures ports.Pictures, plan *codex.Plan) *Router {
	return &Router{transport: transport, pictures: pictures, plan: plan}
}

// Open implements ports.Provider.
func (r *Router) Open(endpoint model.Endpoint) ports.Model {
	protocol, conn := r.route(endpoint)
	return link.NewClient(protocol, conn, r.pictures)
}

// List implements ports.Provider.
func (r *Router) List(ctx context.Context, endpoint model.Endpoint) ([]model.Info, error) {
	protocol, conn := r.route(endpoint)
	models, err := protocol.List(ctx, conn)
	return models, conn.Explain(ctx, err)
}

// Window implements ports.Provider. The other protocols say no more of one model than in their lists.
func (r *Router) Window(ctx context.Context, endpoint model.Endpoint, id string) int {
	protocol, conn := r.route(endpoint)
	if _, isChat := protocol.(chat.Protocol); !isChat {
		return 0
	}
	return chat.Window(ctx, conn, id)
}

func (r *Router) route(endpoint model.Endpoint) (link.Protocol, *link.Conn) {
	if endpoint.Service.BaseURL == "" {
		endpoint.Service.Dialect = dialectAt(endpoint.BaseURL)
	}
	protocol := r.protocol(endpoint.Service.Protocol)
	return protocol, r.transport.To(endpoint, protocol)
}

func (r *Router) protocol(name model.Protocol) link.Protocol {
	switch name {
	case model.Responses:
		return responses.Protocol{}
	case model.Codex:
		return codex.Protocol{Plan: r.plan}
	case model.Anthropic:
		return anthropic.Protocol{}
	case model.Gemini:
		return gemini.Protocol{}
	case model.Ollama:
		return ollama.Protocol{}
	default:
		return chat.Protocol{}
	}
}

// dialectAt is for a known service that the user reaches as a custom endpoint.
func dialectAt(baseURL string) model.Dialect {
	for _, service := range model.Services() {
		prefix, _, _ := strings.Cut(service.BaseURL, "{")
		if service.Protocol == model.Chat && !service.Local && prefix != "" && strings.HasPrefix(baseURL, prefix) {
			return service.Dialect
		}
	}
	return model.Dialect{}
}
