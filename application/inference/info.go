package inference

import (
	"cmp"
	"context"

	"mirror/domain/model"
	"mirror/domain/setting"
	"mirror/ports"
)

// Info returns what is known of a model; its Window is never zero. The first call
// for a server may wait briefly for its list of models, and later ones never do.
func (m *Models) Info(ctx context.Context, w ports.Workspace, selection model.Selection) model.Info {
	info, known := recall(m, m.infos, servedOf(selection))
	if known {
		return info
	}
	// Ollama refuses an effort for a model that cannot think, and only its list tells.
	if m.launch.ContextWindow == 0 || serverOf(selection).service().Protocol == model.Ollama {
		patient, cancel := context.WithTimeout(ctx, promptPatience) // one wait for both questions
		defer cancel()
		list := m.current(ctx, w, serverOf(selection))
		m.askWindow(patient, w, selection)
		if ctx.Err() != nil || list.failure != nil && !list.live {
			return m.CachedInfo(selection) // nobody was asked, so the next call may
		}
	}
	info = m.CachedInfo(selection)
	keep(m, m.infos, servedOf(selection), info)
	return info
}

// CachedInfo is Info without the network.
func (m *Models) CachedInfo(selection model.Selection) model.Info {
	if info, known := recall(m, m.infos, servedOf(selection)); known {
		return info
	}
	info := m.listed(selection).Or(model.Known(selection.API, selection.ID))
	info.Window = cmp.Or(m.launch.ContextWindow, info.Window)
	if stated, found := recall(m, m.windows, servedOf(selection)); found {
		info.Window = min(info.Window, stated)
	}
	return info
}

// listed is what a server has said of a model.
func (m *Models) listed(selection model.Selection) model.Info {
	list := m.cached(serverOf(selection))
	info, listed := list.find(selection.ID)
	if !listed && len(list.Models) == 1 && selection.API != ollama && selection.API != ollamaCloud &&
		(selection.API == reflection || m.isOwn(serverOf(selection))) {
		// A server with one model answers to other names for it.
		info = list.Models[0]
	}
	info.ID, info.Window = selection.ID, cmp.Or(info.Window, list.Windows[selection.ID])
	return info
}

// Fit completes a request for the selection: its model, its effort as the model
// takes it, and the room for the reply. A MaxTokens that is set stays a ceiling.
func (m *Models) Fit(ctx context.Context, w ports.Workspace, selection model.Selection, request ports.ModelRequest, promptTokens int) ports.ModelRequest {
	request.Model = m.Info(ctx, w, selection)
	request.Effort = request.Model.Clamp(selection.Effort)
	request.Fast = hasFastTier(selection) && setting.Get[bool](w.Settings(), fastSetting())
	ceiling := cmp.Or(m.launch.MaxTokens, model.DefaultMaxTokens)
	request.MaxTokens = request.Model.ReplyBudget(min(ceiling, cmp.Or(request.MaxTokens, ceiling)), promptTokens)
	return request
}
