package connections

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"mirror/ports"
)

// fill asks for each field until its value fits. An optional one may stay empty.
func fill(ctx context.Context, w ports.Screen, server string, fields []ports.MCPField) (map[string]any, error) {
	values := map[string]any{}
	for i, field := range fields {
		question := ports.Question{Title: fmt.Sprintf("%s: %s (%d of %d)", server, field.Title, i+1, len(fields))}
		if field.Default != nil && field.Type != "array" {
			question.Value = fmt.Sprint(field.Default)
		}
		for hint := ""; ; {
			question.Detail = strings.TrimSpace(field.Description + "\n" + hint)
			value, err := askField(ctx, w, &question, field)
			if err != nil {
				return nil, err
			}
			if value == "" && !field.Required {
				break
			}
			if values[field.Name], err = typed(field, value); err == nil {
				break
			}
			delete(values, field.Name)
			hint = "Try again: " + err.Error() + "."
		}
	}
	return values, nil
}

// askField returns a string, or a list for a checklist.
func askField(ctx context.Context, w ports.Screen, question *ports.Question, field ports.MCPField) (any, error) {
	question.Kind, question.Choices = ports.Select, slices.Clone(field.Choices)
	switch {
	case field.Type == "array":
		return askList(ctx, w, *question, field)
	case field.Type == "boolean":
		question.Choices = []ports.Choice{{Value: "true", Label: "Yes"}, {Value: "false", Label: "No"}}
	case len(field.Choices) == 0:
		question.Kind = ports.Text
	}
	if question.Kind == ports.Select && !field.Required && field.Default == nil {
		question.Choices = append([]ports.Choice{{Label: "No answer"}}, question.Choices...)
	}
	answer, err := w.Ask(ctx, *question)
	question.Value = answer.Value
	return strings.TrimSpace(answer.Value), err
}

func askList(ctx context.Context, w ports.Screen, question ports.Question, field ports.MCPField) (any, error) {
	const done = "ctrl+s"
	question.Kind, question.Keys = ports.Toggle, []ports.KeyHint{{Key: done, Label: "done"}}
	picked, _ := field.Default.([]any)
	picked = append([]any{}, picked...)
	show := func() *ports.Question {
		next := question
		next.Choices = slices.Clone(question.Choices)
		for i, choice := range next.Choices {
			next.Choices[i].Checked = slices.Contains(picked, any(choice.Value))
		}
		return &next
	}
	err := w.Browse(ctx, *show(), func(answer ports.Answer) (*ports.Question, error) {
		switch at := slices.Index(picked, any(answer.Value)); {
		case answer.Key == ports.KeyEscape:
			return nil, ports.ErrDismissed
		case answer.Key == done:
			return nil, nil
		case at >= 0:
			picked = slices.Delete(picked, at, at+1)
		case answer.Value != "":
			picked = append(picked, answer.Value)
		}
		question.Value = answer.Value
		return show(), nil
	})
	if len(picked) == 0 && !field.Required && field.Default == nil {
		return "", err
	}
	return picked, err
}

// typed turns an answer into the field's kind of value, and checks it.
func typed(field ports.MCPField, value any) (any, error) {
	text, isText := value.(string)
	switch {
	case isText && text == "":
		return nil, errors.New("this needs an answer")
	case field.Type == "boolean":
		value = text == "true"
	case field.Type == "number" || field.Type == "integer":
		number, err := strconv.ParseFloat(text, 64)
		if value = number; err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return nil, errors.New("this takes a number")
		}
	}
	return value, field.Check(value)
}
