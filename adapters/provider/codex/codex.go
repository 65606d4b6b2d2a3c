// Package codex reaches the models of a ChatGPT plan, with the sign-in that the
// Codex CLI keeps.
package codex

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"mirror/adapters/provider/link"
	"mirror/adapters/provider/responses"
	"mirror/domain/model"
	"mirror/ports"
)

// clientVersion is the Codex release whose list of models mirror asks for.
const clientVersion = "0.177.4"

// Protocol implements link.Protocol: the Responses API, with the plan's credentials.
type Protocol struct {
	responses.Protocol
	Plan *Plan
}

// Sign implements link.Signer. A key given by the user is taken as the access token.
func (p Protocol) Sign(ctx context.Context, endpoint model.Endpoint, header http.Header, rejected string) (secret string, err error) {
	current := tokens{Access: endpoint.Key}
	if endpoint.Key == "" {
		if current, err = p.Plan.fresh(ctx, rejected); err != nil {
			return "", err
		}
	}
	header.Set("Authorization", "Bearer "+current.Access)
	header.Set("Chatgpt-Account-Id", current.account())
	header.Set("Originator", "mirror")
	return current.Access, nil
}

// Post implements link.Protocol.
func (p Protocol) Post(turn *link.Turn) link.Post {
	post := p.Protocol.Post(turn)
	delete(post.Options, "max_output_tokens")
	post.Header = http.Header{"Accept": {"text/event-stream"}, "Openai-Beta": {"responses=experimental"}, "Session-Id": {turn.CacheKey}}
	return post
}

// List implements link.Protocol.
func (Protocol) List(ctx context.Context, conn *link.Conn) (models []model.Info, err error) {
	var answer struct {
		Models []struct {
			Slug       string   `json:"slug"`
			Label      string   `json:"display_name"`
			Visibility string   `json:"visibility"`
			Window     int      `json:"context_window"`
			Inputs     []string `json:"input_modalities"`
			Levels     []struct {
				Effort model.Effort `json:"effort"`
			} `json:"supported_reasoning_levels"`
		} `json:"models"`
	}
	if err := conn.Ask(ctx, "models?client_version="+clientVersion, nil, &answer); err != nil {
		return nil, err
	}
	for _, entry := range answer.Models {
		var efforts []model.Effort
		for _, level := range entry.Levels {
			efforts = append(efforts, level.Effort)
		}
		if cmp.Or(entry.Visibility, "list") == "list" {
			textOnly := entry.Inputs != nil && !slices.Contains(entry.Inputs, "image")
			models = append(models, model.Info{ID: entry.Slug, Label: entry.Label, Window: entry.Window, Efforts: link.Ordered(efforts), TextOnly: textOnly})
		}
	}
	return models, nil
}

// Quota implements ports.ChatGPT.
func (p *Plan) Quota(ctx context.Context, endpoint model.Endpoint) (ports.PlanQuota, error) {
	type window struct {
		Used    float64 `json:"used_percent"`
		Seconds int64   `json:"limit_window_seconds"`
		Resets  int64   `json:"reset_at"`
	}
	var answer struct {
		Plan  string `json:"plan_type"`
		Limit struct {
			Primary   *window `json:"primary_window"`
			Secondary *window `json:"secondary_window"`
		} `json:"rate_limit"`
		Credits struct {
			Has       bool `json:"has_credits"`
			Unlimited bool `json:"unlimited"`
			Balance   any  `json:"balance"`
		} `json:"credits"`
	}
	conn := p.transport.To(endpoint, Protocol{Plan: p})
	if err := conn.Ask(ctx, "../wham/usage", nil, &answer); err != nil {
		return ports.PlanQuota{}, conn.Explain(ctx, err)
	}
	quota := ports.PlanQuota{Plan: answer.Plan}
	for _, w := range []*window{answer.Limit.Primary, answer.Limit.Secondary} {
		if w != nil {
			quota.Windows = append(quota.Windows, ports.QuotaWindow{Length: time.Duration(w.Seconds) * time.Second, UsedPercent: w.Used, Resets: time.Unix(w.Resets, 0)})
		}
	}
	slices.SortFunc(quota.Windows, func(a, b ports.QuotaWindow) int { return cmp.Compare(a.Length, b.Length) })
	if credits := answer.Credits; credits.Unlimited {
		quota.Credits = "unlimited"
	} else if credits.Has && credits.Balance != nil {
		quota.Credits = fmt.Sprint(credits.Balance)
	}
	return quota, nil
}
