package gemini

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"mirror/adapters/provider/link"
	"mirror/domain/model"
)

// List implements link.Protocol.
func (Protocol) List(ctx context.Context, conn *link.Conn) (models []model.Info, err error) {
	query := url.Values{"pageSize": {"1000"}}
	for range link.MostPages {
		var page struct {
			Models []struct {
				Name      string   `json:"name"`
				Label     string   `json:"displayName"`
				Window    int      `json:"inputTokenLimit"`
				MaxOutput int      `json:"outputTokenLimit"`
				Methods   []string `json:"supportedGenerationMethods"`
			} `json:"models"`
			Next string `json:"nextPageToken"`
		}
		if err := conn.Ask(ctx, path(conn.Endpoint, "models?"+query.Encode()), nil, &page); err != nil {
			return nil, err
		}
		for _, entry := range page.Models {
			if entry.Methods == nil || slices.Contains(entry.Methods, "generateContent") {
				models = append(models, model.Info{
					ID: strings.TrimPrefix(entry.Name, "models/"), Label: entry.Label, Window: entry.Window, MaxOutput: entry.MaxOutput,
				})
			}
		}
		if page.Next == "" {
			break
		}
		query.Set("pageToken", page.Next)
	}
	return models, nil
}
