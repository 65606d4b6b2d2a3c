package model

import (
	"slices"
	"strings"
)

// Services returns every service that mirror knows, the default first.
func Services() []Service {
	return slices.Concat(vendors(), hosts(), ownServers())
}

// FindService returns the service with that name or alias, in any letter case.
func FindService(nameOrAlias string) (Service, bool) {
	name := strings.ToLower(strings.TrimSpace(nameOrAlias))
	for _, service := range Services() {
		if service.Name == name || slices.Contains(service.Aliases, name) {
			return service, true
		}
	}
	return Service{}, false
}

// vendors serve their own models.
func vendors() []Service {
	return []Service{{
		Name: "reflection", Label: "Reflection", Protocol: Chat,
		BaseURL: "https://api.reflection.ai/openai/v1",
		KeyVars: []string{"REFLECTION_API_KEY"}, DefaultModel: "Beam-501B-A23B",
		Dialect: Dialect{Effort: EffortAboveNone, NeedsReasoning: true, BlankReasoning: " ", TextOnly: true},
	}, {
		Name: "anthropic-messages", Aliases: []string{"anthropic"}, Label: "Anthropic", Protocol: Anthropic,
		BaseURL: "https://api.anthropic.com", BaseURLVar: "ANTHROPIC_BASE_URL",
		KeyVars: []string{"ANTHROPIC_API_KEY"}, DefaultModel: "claude-sonnet-5-6",
		Dialect: Dialect{NeedsLimit: true},
	}, {
		Name: "openai-responses", Aliases: []string{"openai"}, Label: "OpenAI", Protocol: Responses,
		BaseURL: "https://api.openai.com/v1", BaseURLVar: "OPENAI_BASE_URL",
		KeyVars: []string{"OPENAI_API_KEY"}, DefaultModel: "gpt-6.2-sol",
	}, {
		Name: "openai-codex-responses", Aliases: []string{"openai-codex", "codex"}, Label: "ChatGPT plan", Protocol: Codex,
		BaseURL: "https://chatgpt.com/backend-api/codex", DefaultModel: "gpt-6.2-sol",
	}, {
		Name: "gemini", Label: "Gemini", Protocol: Gemini,
		BaseURL: "https://generativelanguage.googleapis.com/v1beta", BaseURLVar: "GOOGLE_GEMINI_BASE_URL",
		KeyVars: []string{"GOOGLE_API_KEY", "GEMINI_API_KEY"}, DefaultModel: "gemini-3.8-flash",
	}, {
		Name: "xai", Aliases: []string{"grok"}, Label: "xAI", Protocol: Responses,
		BaseURL: "https://api.x.ai/v1", BaseURLVar: "XAI_BASE_URL",
		KeyVars: []string{"XAI_API_KEY"}, DefaultModel: "grok-4.7",
	}, {
		Name: "deepseek", Label: "DeepSeek", Protocol: Chat,
		BaseURL: "https://api.deepseek.com", BaseURLVar: "DEEPSEEK_BASE_URL",
		KeyVars: []string{"DEEPSEEK_API_KEY"}, DefaultModel: "deepseek-flash",
		Dialect: Dialect{Effort: EffortThinking, NeedsReasoning: true},
	}}
}

// hosts serve the models of others.
func hosts() []Service {
	return []Service{{
		Name: "openrouter", Label: "OpenRouter", Protocol: Chat,
		BaseURL: "https://openrouter.ai/api/v1", BaseURLVar: "OPENROUTER_BASE_URL",
		KeyVars: []string{"OPENROUTER_API_KEY"}, DefaultModel: "anthropic/claude-opus-5.6",
		Dialect: Dialect{Effort: EffortObject, CacheMarkers: true},
	}, {
		Name: "groq", Label: "Groq", Protocol: Chat,
		BaseURL: "https://api.groq.com/openai/v1", BaseURLVar: "GROQ_BASE_URL",
		KeyVars: []string{"GROQ_API_KEY"}, DefaultModel: "openai/gpt-oss-120b",
		Dialect: Dialect{CompletionLimit: true},
	}, {
		Name: "nvidia", Label: "NVIDIA NIM", Protocol: Chat,
		BaseURL: "https://integrate.api.nvidia.com/v1", BaseURLVar: "NVIDIA_BASE_URL",
		KeyVars: []string{"NVIDIA_API_KEY"}, DefaultModel: "nvidia/nemotron-3-ultra-550b-a55b",
		Dialect: Dialect{Effort: EffortOmitted, NeedsLimit: true},
	}, {
		Name: "cloudflare", Label: "Cloudflare Workers AI", Protocol: Chat,
		BaseURL: "https://api.cloudflare.com/client/v4/accounts/{account}/ai/v1", AccountVar: "CLOUDFLARE_ACCOUNT_ID",
		KeyVars: []string{"CLOUDFLARE_API_TOKEN", "CLOUDFLARE_API_KEY"}, DefaultModel: "@cf/zai-org/glm-5.3",
		Dialect: Dialect{NeedsLimit: true, ModelsPath: "../models/search?task=Text+Generation&per_page=200"},
	}, {
		Name: "ollama-cloud", Label: "Ollama Cloud", Protocol: Ollama,
		BaseURL: "https://ollama.com", KeyVars: []string{"OLLAMA_API_KEY"},
	}}
}

// ownServers are run or named by the user.
func ownServers() []Service {
	return []Service{{
		Name: "ollama", Label: "Ollama", Protocol: Ollama, Local: true,
		BaseURL: "http://127.0.0.1:11434", BaseURLVar: "OLLAMA_HOST",
	}, {
		Name: "llama.cpp", Aliases: []string{"llamacpp", "llama-cpp"}, Label: "llama.cpp", Protocol: Chat, Local: true,
		BaseURL: "http://127.0.0.1:8080/v1", BaseURLVar: "LLAMA_CPP_BASE_URL", KeyVars: []string{"LLAMA_API_KEY"},
		Dialect: Dialect{Effort: EffortTemplate},
	}, {
		Name: "vllm", Label: "vLLM", Protocol: Chat, Local: true,
		BaseURL: "http://127.0.0.1:8000/v1", BaseURLVar: "VLLM_BASE_URL", KeyVars: []string{"VLLM_API_KEY"},
		Dialect: Dialect{Effort: EffortTemplate},
	}, {
		Name: "openai-chat-completions", Label: "Chat Completions", Protocol: Chat,
		BaseURLVar: "OPENAI_BASE_URL", KeyVars: []string{"OPENROUTER_API_KEY"},
	}, {
		Name: "openai-chat-completions-non-streaming", Label: "Chat Completions (not streamed)", Protocol: ChatNonStreaming,
		BaseURLVar: "OPENAI_BASE_URL", KeyVars: []string{"OPENROUTER_API_KEY"},
	}}
}
