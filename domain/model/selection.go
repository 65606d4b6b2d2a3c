// Package model describes language models and the services that run them.
package model

// Selection is the model that a workspace talks to.
type Selection struct {
	// API is a Service's name.
	API string `json:"api"`
	ID  string `json:"model"`
	// BaseURL is empty for the service's own address.
	BaseURL string `json:"base_url"`
	Effort  Effort `json:"effort,omitempty"`
}

// Effort is how hard a model reasons. Empty leaves it to the provider.
type Effort string

// The levels, from least to most.
const (
	EffortNone    Effort = "none"
	EffortMinimal Effort = "minimal"
	EffortLow     Effort = "low"
	EffortMedium  Effort = "medium"
	EffortHigh    Effort = "high"
	EffortXHigh   Effort = "xhigh"
	EffortMax     Effort = "max"
)
