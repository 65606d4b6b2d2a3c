package unattended

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// schema is the shape of an answer.
type schema struct {
	text     json.RawMessage
	resolved *jsonschema.Resolved
}

func compile(text []byte) (*schema, error) {
	var root map[string]any
	if json.Unmarshal(text, &root) != nil || root == nil {
		return nil, errors.New("it is not a JSON object")
	}
	var parsed jsonschema.Schema
	if err := json.Unmarshal(text, &parsed); err != nil {
		return nil, err
	}
	switch draft := parsed.Schema; {
	case strings.Contains(draft, "draft-07"):
		parsed.Schema = "http://json-schema.org/draft-07/schema#"
	case strings.Contains(draft, "2020-12"):
		parsed.Schema = ""
	case draft != "":
		return nil, fmt.Errorf(`"$schema" is %q`, draft)
	}
	resolved, err := parsed.Resolve(nil)
	if err == nil {
		err = (&checker{root: root, ends: map[string]bool{}}).check(root)
	}
	if err != nil {
		return nil, err
	}
	var compact bytes.Buffer
	err = json.Compact(&compact, text)
	return &schema{text: compact.Bytes(), resolved: resolved}, err
}

// fit returns the JSON that a reply consists of, fenced or not, if it is valid.
func (s *schema) fit(reply string) (json.RawMessage, error) {
	reply = strings.TrimSpace(reply)
	if strings.HasPrefix(reply, "```") {
		_, reply, _ = strings.Cut(strings.TrimSuffix(reply, "```"), "\n")
	}
	var value any
	if err := json.Unmarshal([]byte(reply), &value); err != nil {
		return nil, fmt.Errorf("it is not JSON: %w", err)
	}
	if err := s.resolved.Validate(value); err != nil {
		return nil, err
	}
	var compact bytes.Buffer
	err := json.Compact(&compact, []byte(reply))
	return compact.Bytes(), err
}

// checker finds the faults that the library meets only once there is an answer: an
// unknown type, and references that go round without end.
type checker struct {
	root any
	// ends is false for the references being followed, and true for those known to end.
	ends map[string]bool
}

func (c *checker) check(node any) error {
	object, _ := node.(map[string]any)
	for _, name := range list(object["type"]) {
		if !slices.Contains([]any{"object", "array", "string", "number", "integer", "boolean", "null"}, name) {
			return fmt.Errorf("%q is not a type", name)
		}
	}
	if err := c.follow(object); err != nil {
		return err
	}
	below := inPlace(object)
	for _, key := range []string{"items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "additionalProperties", "unevaluatedProperties", "propertyNames"} {
		below = append(below, list(object[key])...)
	}
	for _, key := range []string{"properties", "patternProperties", "$defs", "definitions"} {
		below = append(below, members(object[key])...)
	}
	for _, child := range below {
		if err := c.check(child); err != nil {
			return err
		}
	}
	return nil
}

// follow visits the schemas that apply to the very value that node does.
func (c *checker) follow(node any) error {
	object, _ := node.(map[string]any)
	for _, child := range inPlace(object) {
		if err := c.follow(child); err != nil {
			return err
		}
	}
	reference, _ := object["$ref"].(string)
	ends, seen := c.ends[reference]
	switch {
	case object["$dynamicRef"] != nil || reference != "" && reference != "#" && !strings.HasPrefix(reference, "#/"):
		return errors.New(`a reference must be a "$ref" with a path in the same file, such as "#/$defs/item"`)
	case reference == "" || ends:
		return nil
	case seen:
		return fmt.Errorf("%q refers to itself without end", reference)
	}
	c.ends[reference] = false
	err := c.follow(c.target(reference))
	c.ends[reference] = true
	return err
}

func (c *checker) target(reference string) any {
	node := c.root
	pointer, _ := url.PathUnescape(reference)
	for _, step := range strings.Split(pointer, "/")[1:] {
		items, _ := node.([]any)
		object, _ := node.(map[string]any)
		node = object[strings.NewReplacer("~1", "/", "~0", "~").Replace(step)]
		if at, err := strconv.Atoi(step); err == nil && at >= 0 && at < len(items) {
			node = items[at]
		}
	}
	return node
}

func inPlace(object map[string]any) (schemas []any) {
	for _, key := range []string{"allOf", "anyOf", "oneOf", "not", "if", "then", "else"} {
		schemas = append(schemas, list(object[key])...)
	}
	return slices.Concat(schemas, members(object["dependentSchemas"]), members(object["dependencies"]))
}

func list(value any) []any {
	if items, ok := value.([]any); ok || value == nil {
		return items
	}
	return []any{value}
}

func members(value any) []any {
	object, _ := value.(map[string]any)
	return slices.Collect(maps.Values(object))
}
