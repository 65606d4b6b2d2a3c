package chat

import (
	"cmp"
	"context"
	"math"
	"net/url"
	"slices"
	"strconv"

	"mirror/adapters/provider/link"
	"mirror/domain/model"
)

// listed is a model in the list of any OpenAI-compatible server.
type listed struct {
	ID   string `json:"id"`
	Name string `json:"name"`

	MaxModelLen    any `json:"max_model_len"`
	ContextLength  any `json:"context_length"`
	MaxInputTokens any `json:"max_input_tokens"`
	ContextWindow  any `json:"context_window"`
	Meta           struct {
		Window any `json:"n_ctx"`
	} `json:"meta"`

	MaxOutputTokens     any `json:"max_output_tokens"`
	MaxCompletionTokens any `json:"max_completion_tokens"`
	TopProvider         struct {
		MaxCompletionTokens any `json:"max_completion_tokens"`
	} `json:"top_provider"`

	Efforts      []model.Effort `json:"supported_efforts"`
	Reasoning    any            `json:"reasoning"`
	Parameters   []string       `json:"supported_parameters"`
	Inputs       []string       `json:"input_modalities"`
	Architecture struct {
		Inputs []string `json:"input_modalities"`
	} `json:"architecture"`

	// OpenRouter's prices are in dollars a token, and xAI's in ten-thousandths of a dollar a million.
	Pricing     map[string]any `json:"pricing"`
	PromptPrice any            `json:"prompt_text_token_price"`
	CachedPrice any            `json:"cached_prompt_text_token_price"`
	OutputPrice any            `json:"completion_text_token_price"`

	// Properties are Cloudflare's.
	Properties []struct {
		ID    string `json:"property_id"`
		Value any    `json:"value"`
	} `json:"properties"`
}

// List implements link.Protocol.
func (Protocol) List(ctx context.Context, conn *link.Conn) ([]model.Info, error) {
	var answer struct {
		Data   []listed `json:"data"`
		Result []listed `json:"result"`
	}
	dialect := conn.Endpoint.Service.Dialect
	if err := conn.Ask(ctx, cmp.Or(dialect.ModelsPath, "models"), nil, &answer); err != nil {
		return nil, err
	}
	for _, entry := range answer.Result {
		entry.ID, entry.Name = entry.Name, ""
		answer.Data = append(answer.Data, entry)
	}
	var models []model.Info
	for _, entry := range answer.Data {
		if info := entry.info(); info.ID != "" {
			info.TextOnly = info.TextOnly || dialect.TextOnly
			models = append(models, info)
		}
	}
	return models, nil
}

// Window returns the context window in a model's own record, or else zero.
func Window(ctx context.Context, conn *link.Conn, id string) int {
	var entry listed
	if conn.Ask(ctx, (&url.URL{Path: "models/" + id}).EscapedPath(), nil, &entry) != nil {
		return 0
	}
	return max(entry.info().Window, 0)
}

func (l listed) info() model.Info {
	info := model.Info{
		ID: l.ID, Label: l.Name, Efforts: l.Efforts, Price: l.price(),
		Window:      int(number(l.MaxModelLen, l.ContextLength, l.MaxInputTokens, l.ContextWindow, l.Meta.Window)),
		MaxOutput:   int(number(l.MaxOutputTokens, l.MaxCompletionTokens, l.TopProvider.MaxCompletionTokens)),
		NoReasoning: len(l.Parameters) > 0 && !slices.Contains(l.Parameters, "reasoning") && !slices.Contains(l.Parameters, "reasoning_effort"),
	}
	if inputs := slices.Concat(l.Inputs, l.Architecture.Inputs); len(inputs) > 0 {
		info.TextOnly = !slices.Contains(inputs, "image")
	}
	for _, property := range l.Properties {
		if property.ID == "context_window" {
			info.Window = int(number(property.Value))
		}
	}
	reasoning, _ := l.Reasoning.(map[string]any)
	levels, _ := reasoning["supported_efforts"].([]any)
	for _, level := range levels {
		if name, ok := level.(string); ok {
			info.Efforts = append(info.Efforts, model.Effort(name))
		}
	}
	if len(info.Efforts) > 0 && reasoning["mandatory"] == false {
		info.Efforts = append(info.Efforts, model.EffortNone)
	}
	info.Efforts = link.Ordered(info.Efforts)
	return info
}

func (l listed) price() *model.Price {
	if l.PromptPrice != nil {
		const unit = 10000
		return &model.Price{Input: number(l.PromptPrice) / unit, Output: number(l.OutputPrice) / unit, CacheRead: number(l.CachedPrice) / unit}
	}
	// A router whose price depends on its choice lists a negative one.
	if l.Pricing["prompt"] == nil || number(l.Pricing["prompt"]) < 0 {
		return nil
	}
	perMillion := func(name string) float64 { return math.Round(number(l.Pricing[name])*1e12) / 1e6 }
	return &model.Price{
		Input: perMillion("prompt"), Output: perMillion("completion"),
		CacheRead: perMillion("input_cache_read"), CacheWrite: perMillion("input_cache_write"),
	}
}

// number returns the first value that is a number other than zero, quoted or not.
func number(values ...any) float64 {
	for _, value := range values {
		n, _ := value.(float64)
		if text, ok := value.(string); ok {
			n, _ = strconv.ParseFloat(text, 64)
		}
		if n != 0 {
			return n
		}
	}
	return 0
}
