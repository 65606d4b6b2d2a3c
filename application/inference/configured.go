package inference

import (
	"fmt"
	"strings"

	"mirror/domain/model"
	"mirror/domain/setting"
	"mirror/ports"
)

var (
	modelField    = setting.Field{Key: "model", Kind: setting.String, Help: "The model to start with, as for `--model`. Without it, the one chosen last"}
	providerField = setting.Field{Key: "provider", Kind: setting.String, Help: "The provider or protocol to start with, as for `--api`"}
	baseURLField  = setting.Field{Key: "base_url", Kind: setting.String, Help: "The endpoint to start with, as for `--base-url`"}
	effortField   = setting.Field{Key: "reasoning", Kind: setting.String, Help: "The effort to start with, as for `--reasoning`"}
)

// fromSettings returns the model that the settings name, or else the remembered one.
func fromSettings(values setting.Values, remembered model.Selection, file modelsFile) (model.Selection, error) {
	text := func(field setting.Field) string { return setting.Get[string](values, field) }
	selection, err := spelt(text(providerField), text(modelField), text(baseURLField), remembered, file)
	if err != nil {
		return selection, fmt.Errorf("the settings model, provider and base_url: %w", err)
	}
	return selection, nil
}

// spelt returns the model that the user has written out, of which any part may be empty.
func spelt(api, id, baseURL string, remembered model.Selection, file modelsFile) (model.Selection, error) {
	switch api, id, baseURL = strings.TrimSpace(api), strings.TrimSpace(id), strings.TrimSpace(baseURL); {
	case api != "" || baseURL != "":
		return literal(api, id, baseURL, remembered, file)
	case id != "":
		return resolve(id, remembered, file)
	}
	return remembered, nil
}

func configuredEffort(w ports.Workspace) string {
	return setting.Get[string](w.Settings(), effortField)
}
