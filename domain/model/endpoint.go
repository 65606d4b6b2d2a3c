package model

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"mirror/domain/conversation"
)

// Protocol is a wire format.
type Protocol string

// The protocols.
const (
	Chat             Protocol = "chat"
	ChatNonStreaming Protocol = "chat-non-streaming"
	Responses        Protocol = "responses"
	Codex            Protocol = "codex"
	Anthropic        Protocol = "anthropic"
	Gemini           Protocol = "gemini"
	Ollama           Protocol = "ollama"
)

// Service is a vendor or server, as data over a protocol.
type Service struct {
	// Name is the value of --api.
	Name  string
	Label string
	// Aliases also name it, in --api and before the slash of provider/model.
	Aliases  []string
	Protocol Protocol
	Dialect  Dialect
	// BaseURL is its own address, which the variable BaseURLVar replaces. A
	// service with neither is whatever server the user names.
	BaseURL    string
	BaseURLVar string
	// AccountVar is the variable whose value replaces {account} in BaseURL.
	AccountVar string
	// KeyVars are the variables that may hold its key, in order.
	KeyVars []string
	// Local marks a server on the user's machine, which needs no key.
	Local        bool
	DefaultModel string
}

// Dialect is how a service departs from its protocol.
type Dialect struct {
	Effort EffortStyle
	// CompletionLimit names the output limit max_completion_tokens, not max_tokens.
	CompletionLimit bool
	// NeedsLimit marks a service that has no usable default output limit.
	NeedsLimit bool
	// NeedsReasoning marks one that wants reasoning_content on every reply sent
	// back, and BlankReasoning stands in where there is none.
	NeedsReasoning bool
	BlankReasoning string
	// CacheMarkers marks one that caches Claude's prompts only when asked.
	CacheMarkers bool
	TextOnly     bool
	// ModelsPath, relative to the base URL, replaces the protocol's model list.
	ModelsPath string
}

// EffortStyle is how Chat Completions is told the effort.
type EffortStyle string

// The styles.
const (
	EffortField     EffortStyle = ""         // reasoning_effort
	EffortAboveNone EffortStyle = "positive" // reasoning_effort, left out for none
	EffortObject    EffortStyle = "object"   // reasoning.effort
	EffortThinking  EffortStyle = "thinking" // thinking.type, and reasoning_effort when on
	EffortTemplate  EffortStyle = "template" // enable_thinking, and reasoning_effort when on
	EffortOmitted   EffortStyle = "omitted"
)

// Address returns the base URL that the service has in an environment. The
// error names what to set.
func (s Service) Address(getenv func(name string) string) (string, error) {
	if value := strings.TrimSpace(getenv(s.BaseURLVar)); value != "" {
		if s.Protocol == Ollama && !strings.Contains(value, "://") {
			return ollamaAddress(value), nil
		}
		return strings.TrimRight(value, "/"), nil
	}
	if s.BaseURL == "" {
		return "", fmt.Errorf("%s needs the server's address: pass --base-url, such as http://127.0.0.1:8000/v1", s.Name)
	}
	account := strings.TrimSpace(getenv(s.AccountVar))
	if s.AccountVar != "" && account == "" {
		return "", fmt.Errorf("%s needs an account: set %s", s.Label, s.AccountVar)
	}
	return strings.Replace(s.BaseURL, "{account}", url.PathEscape(account), 1), nil
}

// ollamaAddress completes OLLAMA_HOST, which may be a bare host or port.
func ollamaAddress(value string) string {
	host, path, _ := strings.Cut(value, "/")
	given := url.URL{Host: host}
	name := cmp.Or(given.Hostname(), "127.0.0.1")
	if strings.Contains(name, ":") {
		name = "[" + name + "]"
	}
	return strings.TrimRight("http://"+name+":"+cmp.Or(given.Port(), "11434")+"/"+path, "/")
}

// Endpoint is a service at an address, with the key that may go there.
type Endpoint struct {
	Service Service
	BaseURL string
	Key     string
}

// Origin names a model of the endpoint. The service's own address is left out.
func (e Endpoint) Origin(id string) conversation.Origin {
	origin := conversation.Origin{API: e.Service.Name, Model: id}
	if e.BaseURL != e.Service.BaseURL {
		origin.BaseURL = e.BaseURL
	}
	return origin
}
