package mcpserver

import (
	"encoding/json"
	"maps"
)

// Parameters returns a tool's input schema in a form that every provider takes:
// an object with properties, and no alternatives at its root. One schema that a
// provider refused would fail each request. The server still checks its own rules.
func Parameters(schema json.RawMessage) json.RawMessage {
	var root map[string]any
	if _ = json.Unmarshal(schema, &root); root == nil {
		root = map[string]any{}
	}
	properties := map[string]any{}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		branches, _ := root[keyword].([]any)
		for _, branch := range branches {
			object, _ := branch.(map[string]any)
			more, _ := object["properties"].(map[string]any)
			maps.Copy(properties, more)
		}
	}
	own, _ := root["properties"].(map[string]any)
	maps.Copy(properties, own)
	for _, keyword := range []string{"allOf", "anyOf", "oneOf", "not", "enum", "$schema"} {
		delete(root, keyword)
	}
	if _, isList := root["required"].([]any); !isList {
		delete(root, "required")
	}
	root["type"], root["properties"] = "object", properties
	fitted, _ := json.Marshal(root)
	return fitted
}
