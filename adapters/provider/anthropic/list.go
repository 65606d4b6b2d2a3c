package anthropic

import (
	"context"
	"net/url"

	"mirror/adapters/provider/link"
	"mirror/domain/model"
)

type support struct {
	Supported *bool `json:"supported"`
}

func (s support) is(want bool) bool { return s.Supported != nil && *s.Supported == want }

type listed struct {
	ID           string `json:"id"`
	Name         string `json:"display_name"`
	Window       int    `json:"max_input_tokens"`
	MaxOutput    int    `json:"max_tokens"`
	Capabilities struct {
		Images   support              `json:"image_input"`
		Effort   map[model.Effort]any `json:"effort"`
		Thinking struct {
			support
			Types map[string]support `json:"types"`
		} `json:"thinking"`
	} `json:"capabilities"`
}

// List implements link.Protocol.
func (Protocol) List(ctx context.Context, conn *link.Conn) (models []model.Info, err error) {
	query := url.Values{"limit": {"1000"}}
	for range link.MostPages {
		var page struct {
			Data []listed `json:"data"`
			More bool     `json:"has_more"`
			Last string   `json:"last_id"`
		}
		if err := conn.Ask(ctx, path(conn.Endpoint, "models?"+query.Encode()), nil, &page); err != nil {
			return nil, err
		}
		for _, entry := range page.Data {
			models = append(models, entry.info())
		}
		if !page.More {
			break
		}
		query.Set("after_id", page.Last)
	}
	return models, nil
}

func (l listed) info() model.Info {
	can := l.Capabilities
	var efforts []model.Effort
	for level, value := range can.Effort {
		if members, _ := value.(map[string]any); members["supported"] == true {
			efforts = append(efforts, level)
		}
	}
	if len(efforts) > 0 && can.Thinking.Types["disabled"].is(true) {
		efforts = append(efforts, model.EffortNone)
	}
	return model.Info{
		ID: l.ID, Label: l.Name, Window: l.Window, MaxOutput: l.MaxOutput,
		Efforts: link.Ordered(efforts), NoReasoning: can.Thinking.is(false), TextOnly: can.Images.is(false),
	}
}
