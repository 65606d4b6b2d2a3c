package ports

import (
	"context"

	"mirror/domain/conversation"
	"mirror/domain/model"
)

// Provider speaks to model servers.
type Provider interface {
	// Open returns a client for the endpoint, without any I/O.
	Open(model.Endpoint) Model
	// List returns the models that the endpoint serves. It fails with a *model.Failure.
	List(context.Context, model.Endpoint) ([]model.Info, error)
}

// Model makes requests to one endpoint, one at a time. It encodes a message only
// once for as long as each request extends the last.
type Model interface {
	// Stream makes one attempt, calls delta as text arrives, and returns the whole
	// reply with its Origin set and its call IDs unique in the conversation. It
	// fails with ctx's error or a *model.Failure; a cut stream is a failure.
	Stream(ctx context.Context, request ModelRequest, delta func(Delta)) (*conversation.Message, error)
}

// ModelRequest is one question to a model.
type ModelRequest struct {
	Model model.Info
	// Effort is already clamped to what the model takes.
	Effort model.Effort
	// Fast asks for the provider's priority tier, where it has one.
	Fast      bool
	MaxTokens int
	// CacheKey is the same for all requests of a conversation.
	CacheKey string
	Setup    *conversation.Setup
	// Messages may come from any mix of models. Every call has its result.
	Messages []*conversation.Message
}
