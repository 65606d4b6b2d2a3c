package model_test

import (
	"strings"
	"testing"

	"mirror/domain/model"
)

func TestEveryNameAndAliasFindsItsOwnService(t *testing.T) {
	for _, service := range model.Services() {
		for _, name := range append(service.Aliases, service.Name) {
			if found, _ := model.FindService(" " + strings.ToUpper(name)); found.Name != service.Name {
				t.Errorf("%s finds %q, not %s", name, found.Name, service.Name)
			}
		}
	}
}

func TestAnAddressComesFromTheEnvironment(t *testing.T) {
	for _, c := range []struct{ service, variable, value, want string }{
		{"reflection", "OPENAI_BASE_URL", "http://other", "https://api.reflection.ai/openai/v1"},
		{"anthropic", "ANTHROPIC_BASE_URL", " http://gateway/ ", "http://gateway"},
		{"ollama", "OLLAMA_HOST", "box", "http://box:11434"},
		{"ollama", "OLLAMA_HOST", ":9000", "http://127.0.0.1:9000"},
		{"ollama", "OLLAMA_HOST", "[::1]:9000/ollama", "http://[::1]:9000/ollama"},
		{"cloudflare", "CLOUDFLARE_ACCOUNT_ID", "a/b", "https://api.cloudflare.com/client/v4/accounts/a%2Fb/ai/v1"},
		{"cloudflare", "OTHER", "", "set CLOUDFLARE_ACCOUNT_ID"},
		{"openai-chat-completions", "OTHER", "", "pass --base-url"},
	} {
		service, _ := model.FindService(c.service)
		got, err := service.Address(func(name string) string { return map[string]string{c.variable: c.value}[name] })
		if got != c.want && (err == nil || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s with %s=%q: got %q, %v; want %q", c.service, c.variable, c.value, got, err, c.want)
		}
	}
}
