package ollama

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"mirror/adapters/provider/link"
	"mirror/domain/model"
	"mirror/ports"
)

const parallelLookups = 8

// details is a model in the list, or in the fuller answer about it alone.
type details struct {
	Name         string         `json:"name"`
	RemoteHost   string         `json:"remote_host"`
	Capabilities []string       `json:"capabilities"`
	Facts        map[string]any `json:"model_info"`
	Details      struct {
		Window int `json:"context_length"`
	} `json:"details"`
	Thinking struct {
		Values []any `json:"values"`
	} `json:"thinking"`
}

// List implements link.Protocol.
func (Protocol) List(ctx context.Context, conn *link.Conn) (models []model.Info, err error) {
	var tags struct {
		Models []details `json:"models"`
	}
	if err := conn.Ask(ctx, path(conn.Endpoint, "tags"), nil, &tags); err != nil {
		return nil, err
	}
	var lookups errgroup.Group
	lookups.SetLimit(parallelLookups)
	for i, entry := range tags.Models {
		if entry.Details.Window == 0 || entry.Capabilities == nil || slices.Contains(entry.Capabilities, "thinking") {
			own := *conn
			lookups.Go(func() error {
				return own.Ask(ctx, path(conn.Endpoint, "show"), link.Object{"model": entry.Name}, &tags.Models[i])
			})
		}
	}
	_ = lookups.Wait() // a model is worth listing without its details
	for _, entry := range tags.Models {
		if !slices.Contains(entry.Capabilities, "embedding") {
			models = append(models, entry.info(conn.Endpoint.Service.Local))
		}
	}
	return models, ctx.Err()
}

func (d details) info(local bool) model.Info {
	lacks := func(capability string) bool {
		return d.Capabilities != nil && !slices.Contains(d.Capabilities, capability)
	}
	info := model.Info{ID: d.Name, Window: d.Details.Window, NoReasoning: lacks("thinking"), TextOnly: lacks("vision")}
	architecture, _ := d.Facts["general.architecture"].(string)
	if window, ok := d.Facts[architecture+".context_length"].(float64); ok {
		info.Window = int(window)
	}
	if local && d.RemoteHost == "" && (info.Window == 0 || info.Window > localWindow) {
		info.Window = localWindow
	}
	for _, value := range d.Thinking.Values {
		if level, ok := value.(string); ok {
			info.Efforts = append(info.Efforts, model.Effort(level))
		}
	}
	if info.Efforts != nil && slices.Contains(d.Thinking.Values, any(false)) {
		info.Efforts = append(info.Efforts, model.EffortNone)
	}
	info.Efforts = link.Ordered(info.Efforts)
	return info
}

// Puller implements ports.Puller.
type Puller struct{ transport *link.Transport }

// NewPuller returns a puller that uses the transport.
func NewPuller(transport *link.Transport) *Puller { return &Puller{transport} }

// Pull implements ports.Puller.
func (p *Puller) Pull(ctx context.Context, endpoint model.Endpoint, id string, progress func(ports.PullProgress)) error {
	conn := p.transport.To(endpoint, link.Bearer{})
	err := conn.Explain(ctx, conn.Follow(ctx, path(endpoint, "pull"), link.Object{"model": id}, func(data []byte) (bool, error) {
		var line struct {
			Error     any    `json:"error"`
			Status    string `json:"status"`
			Completed int64  `json:"completed"`
			Total     int64  `json:"total"`
		}
		if err := link.Decode(data, &line); err != nil {
			return false, err
		}
		if line.Error != nil {
			return false, link.Complain(data)
		}
		if line.Status != "success" {
			progress(ports.PullProgress{Status: line.Status, Completed: line.Completed, Total: line.Total})
		}
		return line.Status == "success", nil
	}))
	if failure, ok := errors.AsType[*model.Failure](err); ok && failure.Kind == model.UnknownModel {
		failure.Cause, failure.Advice = "Ollama's registry has no model "+id+".", "Check its name at https://ollama.com/library."
	}
	return err
}
