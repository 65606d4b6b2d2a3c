package setting

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Find returns the field that has a key.
func Find(schema []Field, key string) (Field, bool) {
	if at := slices.IndexFunc(schema, func(field Field) bool { return field.Key == key }); at >= 0 {
		return schema[at], true
	}
	return Field{}, false
}

// Variable names the environment variable that sets the field.
func (f Field) Variable() string { return "MIRROR_" + strings.ToUpper(f.Key) }

// Parse reads a value as it is typed in a shell: JSON, or else a bare string, a word
// such as "off", or a list with commas.
func (f Field) Parse(text string) (any, error) {
	text = strings.TrimSpace(text)
	value, err := ParseAny(text)
	_, isString := value.(string)
	switch word := strings.ToLower(text); {
	case f.Kind == String && !isString:
		value = text
	case err != nil:
		return nil, err
	case f.Kind == Bool && slices.Contains([]string{"1", "true", "on", "yes"}, word):
		value = true
	case f.Kind == Bool && slices.Contains([]string{"0", "false", "off", "no"}, word):
		value = false
	case f.Kind == List && isString:
		items := []any{}
		for item := range strings.FieldsFuncSeq(value.(string), func(r rune) bool { return r == ',' }) {
			items = append(items, strings.TrimSpace(item))
		}
		value = items
	}
	return f.Check(value)
}

// ParseAny reads JSON, or else a bare string. What starts as a list or an object must be one.
func ParseAny(text string) (value any, err error) {
	text = strings.TrimSpace(text)
	if err = json.Unmarshal([]byte(text), &value); err == nil {
		return value, nil
	}
	if strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") {
		return nil, fmt.Errorf("the value is not valid JSON (%w). Put it in single quotes, and its strings in double ones", err)
	}
	return text, nil
}
