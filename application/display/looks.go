package display

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"mirror/application/settings"
	"mirror/domain/setting"
	"mirror/ports"
)

func view(_ context.Context, w ports.Workspace, args string) error {
	chosen := ports.View(strings.ToLower(args))
	if !slices.Contains([]ports.View{"", ports.FullView, ports.CompactView, ports.ExtraCompactView}, chosen) {
		return fmt.Errorf("%q is not a view; choose %s, %s or %s", args, ports.FullView, ports.CompactView, ports.ExtraCompactView)
	}
	w.Emit(ports.SetView{View: chosen})
	return nil
}

func clearScreen(_ context.Context, w ports.Workspace, _ string) error {
	w.Emit(ports.Clear{})
	return nil
}

func (d *display) theme(ctx context.Context, w ports.Workspace, name string) error {
	if name == "" {
		question := ports.Question{Kind: ports.Select, Title: "Theme", Value: setting.Get[string](w.Settings(), themeField)}
		details := map[string]string{"auto": "Follow the terminal", "dark": "For a dark background", "light": "For a light background"}
		for _, theme := range themeField.Choices {
			question.Choices = append(question.Choices, ports.Choice{Value: theme, Detail: details[theme], Checked: theme == question.Value})
		}
		answer, err := w.Ask(ctx, question)
		if err != nil {
			return err
		}
		name = answer.Value
	}
	done := "Theme: " + strings.ToLower(name) + "."
	if d.noColor(w.Settings()) {
		done += " It shows once NO_COLOR is unset and the no_color setting is off."
	}
	return settings.Set(ctx, w, setting.User, themeField, name, done)
}

func visibleReasoning(ctx context.Context, w ports.Workspace, args string) error {
	toggled := !setting.Get[bool](w.Settings(), reasoningField)
	visible, known := map[string]bool{"on": true, "off": false, "toggle": toggled, "": toggled}[strings.ToLower(args)]
	if !known {
		return fmt.Errorf("/visible-reasoning takes on, off or toggle, not %q", args)
	}
	done := "Reasoning is shown only in the transcript view."
	if visible {
		done = "Reasoning is shown in every view."
	}
	return settings.Set(ctx, w, setting.User, reasoningField, visible, done)
}
