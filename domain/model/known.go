package model

import (
	"path"
	"slices"
	"strings"
)

// fact is what is built in about some of a service's models. Its ID is a pattern
// for the last part of a model's ID, or one whole ID.
type fact struct {
	Info
	// offered puts the model in the picker when the service's own list is not at hand.
	offered bool
}

// Known returns what is built in about a model. Its Window is never zero.
func Known(api, id string) Info {
	info := Info{ID: id}
	for _, fact := range facts(api) {
		if matched, _ := path.Match(fact.ID, path.Base(strings.ToLower(id))); matched || fact.ID == id {
			info = info.Or(fact.Info)
		}
	}
	return info.Or(Info{Window: 256_000})
}

// Offered returns the built-in models of a service.
func Offered(api string) []Info {
	var models []Info
	for _, fact := range facts(api) {
		if fact.offered {
			models = append(models, Known(api, fact.ID))
		}
	}
	return models
}

// facts come most specific first: a later one only fills in what is still unknown.
func facts(api string) []fact {
	lowTo := func(top Effort, also ...Effort) []Effort {
		levels := Efforts()
		return append(also, levels[slices.Index(levels, EffortLow):slices.Index(levels, top)+1]...)
	}
	offer := func(id string, price *Price) fact { return fact{Info{ID: id, Price: price}, true} }
	takes := func(pattern string, efforts []Effort) fact { return fact{Info: Info{ID: pattern, Efforts: efforts}} }
	limits := func(pattern string, window, output int) fact {
		return fact{Info: Info{ID: pattern, Window: window, MaxOutput: output}}
	}
	noReasoning := func(pattern string) fact { return fact{Info: Info{ID: pattern, NoReasoning: true}} }
	gpt := func(offers ...fact) []fact {
		return append(offers,
			takes("*-astra", lowTo(EffortMax)), takes("gpt-6.1-sol*", lowTo(EffortMax)), takes("gpt-6.[2-9]*", lowTo(EffortMax)),
			takes("gpt-6*", lowTo(EffortMax, EffortNone)), takes("gpt-5.6*", lowTo(EffortMax, EffortNone)),
			takes("gpt-5.[2-5]*", lowTo(EffortXHigh, EffortNone)), takes("gpt-5.1*", lowTo(EffortHigh, EffortNone)),
			takes("gpt-5*", lowTo(EffortHigh, EffortMinimal)), takes("o[134]*", lowTo(EffortHigh)),
			noReasoning("gpt-4*"), limits("gpt-4*", 128_000, 16_384), limits("*", 272_000, 128_000))
	}

	switch api {
	case "reflection":
		return []fact{
			offer("Beam-501B-A23B", nil),
			{Info: Info{ID: "beam-*", MaxOutput: 131_072, Efforts: lowTo(EffortMax)}},
			{Info: Info{ID: "*", TextOnly: true}},
		}
	case "openai-responses":
		return gpt(offer("gpt-6.3-astra", &Price{Input: 8, Output: 40}), offer("gpt-6.2-sol", &Price{Input: 2, Output: 10}),
			offer("gpt-6-luna", &Price{Input: 0.1, Output: 0.5}))
	case "openai-codex-responses":
		return gpt(offer("gpt-6.3-astra", nil), offer("gpt-6.2-sol", nil), offer("gpt-6-luna", nil))
	case "anthropic-messages":
		return []fact{
			offer("claude-fable-5-2", &Price{Input: 8, Output: 40}), offer("claude-opus-5-6", &Price{Input: 4, Output: 20}),
			offer("claude-sonnet-5-6", &Price{Input: 2, Output: 10}), offer("claude-haiku-5-5", &Price{Input: 0.1, Output: 0.5}),
			takes("claude-*-4-6*", append(lowTo(EffortHigh, EffortNone), EffortMax)),
			takes("claude-fable-*", lowTo(EffortMax)), takes("claude-haiku-5*", lowTo(EffortMax, EffortNone)),
			takes("claude-*-5-[5-9]*", lowTo(EffortMax)),
			takes("claude-*-4-[7-9]*", lowTo(EffortMax, EffortNone)), takes("claude-*[a-z]-5*", lowTo(EffortMax, EffortNone)),
			limits("claude-*[a-z]-5-[2-9]*", 1_000_000, 128_000), limits("*", 200_000, 0),
		}
	case "gemini":
		return []fact{
			offer("gemini-4-argon", &Price{Input: 4, Output: 20}), offer("gemini-3.8-flash", &Price{Input: 1.5, Output: 7.5}),
			takes("gemini-4-neon*", lowTo(EffortXHigh)), takes("gemini-4-hydrogen*", lowTo(EffortXHigh)),
			takes("gemini-3-flash*", lowTo(EffortHigh, EffortMinimal)), takes("gemini-3.[0-6]-flash*", lowTo(EffortHigh, EffortMinimal)),
			takes("gemini-[3-9]*", lowTo(EffortHigh)), limits("gemini-*", 1_048_576, 0),
		}
	case "xai":
		return []fact{offer("grok-4.7", nil), limits("grok-4.7*", 500_000, 0), takes("grok-4.[5-9]*", lowTo(EffortXHigh))}
	case "groq":
		return []fact{
			offer("openai/gpt-oss-120b", nil), takes("qwen*", lowTo(EffortHigh, EffortNone)), noReasoning("llama*"),
			takes("*", lowTo(EffortHigh)), limits("*", 131_072, 0),
		}
	case "deepseek":
		return []fact{
			offer("deepseek-flash", nil), offer("deepseek-v4-pro", nil),
			takes("*flash*", []Effort{EffortNone, EffortLow, EffortHigh, EffortMax}), takes("*", []Effort{EffortNone, EffortHigh, EffortMax}),
		}
	case "openrouter":
		return []fact{offer("anthropic/claude-opus-5.6", nil)}
	case "nvidia":
		return []fact{offer("nvidia/nemotron-3-ultra-550b-a55b", nil), noReasoning("*")}
	case "ollama":
		// Ollama sets memory aside for whatever window it is told.
		return []fact{limits("*", 65_536, 0)}
	case "cloudflare":
		return []fact{offer("@cf/zai-org/glm-5.3", nil)}
	}
	return nil
}
