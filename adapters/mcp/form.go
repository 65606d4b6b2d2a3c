package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"mirror/ports"
)

func (s *session) elicit(ctx context.Context, asked *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
	defer s.user.begin()()
	form := ports.MCPForm{Message: asked.Params.Message, URL: asked.Params.URL}
	var schema jsonschema.Schema
	data, _ := json.Marshal(asked.Params.RequestedSchema)
	if err := json.Unmarshal(data, &schema); err != nil {
		return nil, err
	}
	// The SDK does not keep the server's order, so what is required comes first.
	for _, name := range slices.Concat(schema.Required, slices.Sorted(maps.Keys(schema.Properties))) {
		if property := schema.Properties[name]; property != nil {
			form.Fields = append(form.Fields, field(name, property, slices.Contains(schema.Required, name)))
			delete(schema.Properties, name)
		}
	}
	result := &sdk.ElicitResult{Action: "accept"}
	switch values, err := s.Host.Fill(ctx, form); {
	case err != nil:
		result.Action = "cancel"
	case values == nil:
		result.Action = "decline"
	case form.URL == "":
		result.Content = values
	}
	return result, nil
}

func field(name string, schema *jsonschema.Schema, required bool) ports.MCPField {
	f := ports.MCPField{Name: name, Title: cmp.Or(schema.Title, name), Description: schema.Description, Required: required, Type: schema.Type}
	_ = json.Unmarshal(schema.Default, &f.Default)
	options := cmp.Or(schema.Items, schema)
	labels, _ := options.Extra["enumNames"].([]any)
	for i, value := range options.Enum {
		if f.Choices = append(f.Choices, ports.Choice{Value: fmt.Sprint(value)}); i < len(labels) {
			f.Choices[i].Label = fmt.Sprint(labels[i])
		}
	}
	for _, option := range slices.Concat(options.OneOf, options.AnyOf) {
		if option != nil && option.Const != nil {
			f.Choices = append(f.Choices, ports.Choice{Value: fmt.Sprint(*option.Const), Label: option.Title})
		}
	}
	f.Check = func(value any) error {
		resolved, err := schema.Resolve(nil)
		if err == nil {
			err = resolved.Validate(value)
		}
		if err != nil {
			return fmt.Errorf("that does not fit (%s)", strings.TrimPrefix(err.Error(), "validating root: "))
		}
		return nil
	}
	return f
}
