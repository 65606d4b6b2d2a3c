package settings

import (
	"context"
	"strings"

	"mirror/domain/setting"
	"mirror/ports"
)

const disabledTools names = "disabled_tools"

const extensionsKey = "extensions"

func extensions(ctx context.Context, w ports.Workspace, _ string) error {
	return w.Browse(ctx, *extensionList(w, ""), func(answer ports.Answer) (*ports.Question, error) {
		if answer.Key == ports.KeyEscape {
			return nil, nil
		}
		if answer.Key != ports.KeyEnter || answer.Value == "" {
			return extensionList(w, answer.Value), nil
		}
		on := !w.Enabled(answer.Value)
		err := w.Save(ctx, setting.User, func(values setting.Values) {
			values.Object(extensionsKey).Object("builtin/" + answer.Value)["enabled"] = on
		})
		return extensionList(w, answer.Value), err
	})
}

func extensionList(w ports.Workspace, row string) *ports.Question {
	question := &ports.Question{
		Kind: ports.Toggle, Title: "Extensions", Value: row,
		Hint: `Edit "extensions" in ~/.mirror/config.json.`,
	}
	saved, _ := w.Settings()[extensionsKey].(map[string]any)
	for _, extension := range w.Extensions() {
		entry, _ := saved["builtin/"+extension.Name].(map[string]any)
		if !extension.Required && entry["enabled"] != "hidden" {
			question.Choices = append(question.Choices,
				ports.Choice{Value: extension.Name, Detail: extension.Description, Checked: w.Enabled(extension.Name)})
		}
	}
	return question
}

func (e editor) tools(ctx context.Context, w ports.Workspace, _ string) error {
	layers, err := e.layers(w)
	if err != nil {
		return err
	}
	scope := setting.User
	return w.Browse(ctx, *toolList(w, layers, scope, ""), func(answer ports.Answer) (*ports.Question, error) {
		switch {
		case answer.Key == ports.KeyEscape:
			return nil, nil
		case answer.Key == ports.KeyTab:
			scope = otherScope(scope)
		case answer.Value == "" || scope == setting.Project && disabledTools.has(layers[setting.User], answer.Value):
			// A project cannot switch on what the user switched off, and the row says so.
		default:
			off := !disabledTools.has(layers[scope], answer.Value)
			if err := w.Save(ctx, scope, func(values setting.Values) { disabledTools.put(values, answer.Value, off) }); err != nil {
				return nil, err
			}
		}
		layers, err = e.layers(w)
		return toolList(w, layers, scope, answer.Value), err
	})
}

func toolList(w ports.Workspace, layers map[setting.Scope]setting.Values, scope setting.Scope, row string) *ports.Question {
	question := &ports.Question{
		Kind: ports.Toggle, Title: "Tools", Detail: "Each change is saved in " + fileOf(scope), Value: row,
		Tabs: []string{"Global", "Project"}, Hint: `Edit "disabled_tools" in ~/.mirror/config.json.`,
	}
	if scope == setting.Project {
		question.Tab = 1
	}
	for _, extension := range w.Extensions() {
		if extension.Tools == nil || !w.Enabled(extension.Name) {
			continue
		}
		for _, tool := range extension.Tools(w) {
			choice := ports.Choice{Value: tool.Name, Checked: !disabledTools.has(layers[scope], tool.Name)}
			switch {
			case !disabledTools.has(layers[otherScope(scope)], tool.Name):
				choice.Detail = firstSentence(tool.Description)
			case scope == setting.Project:
				choice.Detail, choice.Checked = "Off everywhere; switch it on under Global", false
			default:
				choice.Detail = "Off in this project"
			}
			question.Choices = append(question.Choices, choice)
		}
	}
	return question
}

func firstSentence(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	sentence, _, _ := strings.Cut(line+" ", ". ")
	return strings.TrimSpace(sentence)
}
