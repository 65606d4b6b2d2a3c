package model_test

import (
	"slices"
	"testing"

	"mirror/domain/conversation"
	"mirror/domain/model"
)

func TestEffortIsClampedToWhatTheModelTakes(t *testing.T) {
	for _, c := range []struct {
		api, id    string
		asked, got model.Effort
	}{
		{"reflection", "Beam-501B-A23B", "none", "low"},
		{"reflection", "Beam-1.0-501B-A23B", "minimal", "low"},
		{"reflection", "Beam-501B-A23B", "", ""},
		{"openai-responses", "gpt-6-luna", "none", "none"},
		{"openai-responses", "gpt-6-luna", "minimal", "low"},
		{"openai-responses", "gpt-6.1-terra", "none", "none"},
		{"openai-responses", "gpt-6.1-sol", "none", "low"},
		{"openai-codex-responses", "gpt-6.3-astra", "none", "low"},
		{"openai-responses", "gpt-4.1", "xhigh", ""},
		{"anthropic-messages", "claude-opus-4-6", "xhigh", "high"},
		{"anthropic-messages", "claude-opus-4-7", "xhigh", "xhigh"},
		{"anthropic-messages", "claude-opus-5", "none", "none"},
		{"anthropic-messages", "claude-haiku-5-5", "none", "none"},
		{"anthropic-messages", "claude-sonnet-5-6", "none", "low"},
		{"anthropic-messages", "claude-fable-5-2", "none", "low"},
		{"gemini", "gemini-3.5-flash", "none", "minimal"},
		{"gemini", "gemini-3.8-flash", "minimal", "low"},
		{"gemini", "gemini-4-argon", "xhigh", "high"},
		{"gemini", "gemini-4-neon", "max", "xhigh"},
		{"xai", "grok-4.7", "max", "xhigh"},
		{"groq", "qwen/qwen3-32b", "none", "none"},
		{"groq", "openai/gpt-oss-120b", "none", "low"},
		{"deepseek", "deepseek-v4-pro", "low", "high"},
		{"deepseek", "deepseek-flash", "medium", "low"},
		{"nvidia", "z-ai/glm-5.2", "high", ""},
		{"vllm", "anything", "max", "max"},
	} {
		if got := model.Known(c.api, c.id).Clamp(c.asked); got != c.got {
			t.Errorf("%s/%s: %q became %q, want %q", c.api, c.id, c.asked, got, c.got)
		}
	}
}

func TestClampingGivesATakenLevelAndNeverStopsReasoningUnasked(t *testing.T) {
	levels := model.Efforts()
	for set := 1; set < 1<<len(levels); set++ {
		var info model.Info
		for i, level := range levels {
			if set&(1<<i) != 0 {
				info.Efforts = append(info.Efforts, level)
			}
		}
		for _, asked := range levels {
			got := info.Clamp(asked)
			if got != "" && !slices.Contains(info.Efforts, got) || got == model.EffortNone && asked != got || info.Clamp(got) != got {
				t.Fatalf("with %v, %q became %q", info.Efforts, asked, got)
			}
		}
	}
}

func TestEffortsAreReadAsTyped(t *testing.T) {
	for text, want := range map[string]model.Effort{" XHigh ": "xhigh", "default": "", "Provider  default": "", "none": "none"} {
		if got, err := model.ParseEffort(text); got != want || err != nil {
			t.Errorf("%q gave %q, %v", text, got, err)
		}
	}
	if _, err := model.ParseEffort("extreme"); err == nil {
		t.Error("an unknown level was taken")
	}
}

func TestEveryDefaultModelIsOffered(t *testing.T) {
	for _, service := range model.Services() {
		offered := slices.ContainsFunc(model.Offered(service.Name), func(i model.Info) bool { return i.ID == service.DefaultModel })
		if service.DefaultModel != "" && !offered {
			t.Errorf("%s does not offer %s", service.Name, service.DefaultModel)
		}
	}
}

func TestTheReplyBudgetLeavesRoomInTheWindow(t *testing.T) {
	for _, c := range []struct {
		info         model.Info
		prompt, want int
	}{
		{model.Info{Window: 256_000}, 1000, 64_000},
		{model.Info{Window: 256_000, MaxOutput: 8192}, 1000, 8192},
		{model.Info{Window: 10_000}, 1500, 8000},
		{model.Info{Window: 10_000}, 20_000, 256},
	} {
		if got := c.info.ReplyBudget(model.DefaultMaxTokens, c.prompt); got != c.want {
			t.Errorf("%+v after %d tokens: got %d, want %d", c.info, c.prompt, got, c.want)
		}
	}
}

func TestCachedTokensHaveTheirOwnPrice(t *testing.T) {
	usage := conversation.Usage{Input: 4e6, CacheRead: 2e6, CacheWrite: 1e6, Output: 1e6}
	if dollars, exact := (model.Price{Input: 2, Output: 10, CacheRead: 0.25, CacheWrite: 2.5}).Cost(usage); dollars != 15 || !exact {
		t.Errorf("got $%v, exact %v", dollars, exact)
	}
	if dollars, exact := (model.Price{Input: 2, Output: 10}).Cost(usage); dollars != 18 || exact {
		t.Errorf("without cache prices, got $%v, exact %v", dollars, exact)
	}
}

func TestCountsAreBrief(t *testing.T) {
	for tokens, want := range map[int]string{950: "950", 8000: "8k", 12_340: "12.3k", 256_000: "256k", 999_999: "1M", 1_048_576: "1M"} {
		if got := model.Count(tokens); got != want {
			t.Errorf("%d is %q, want %q", tokens, got, want)
		}
	}
}
