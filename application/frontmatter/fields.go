package frontmatter

import (
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"mirror/domain/textfile"
)

// maxValue bounds what is read as YAML, whose nesting costs more than its length.
const maxValue = 8 << 10

// Fields are the entries of a YAML mapping. Each is parsed only when it is asked
// for, so a slip in one does not cost the others. Keys match in any letter case,
// with "-" and "_" alike.
type Fields struct {
	// entries holds the lines of each value, from just after its key's colon.
	entries map[string][]string
}

// ParseFields reads a file that is all YAML.
func ParseFields(data []byte) (Fields, error) {
	text, err := textfile.Decode(data)
	return split(strings.Split(text, "\n")), err
}

func split(lines []string) Fields {
	fields, key, margin := Fields{map[string][]string{}}, "", 0
	for _, line := range lines {
		text := strings.TrimSpace(line)
		name, value, isEntry := strings.Cut(text, ":")
		isEntry = isEntry && !strings.HasPrefix(name, "#") && !strings.HasPrefix(name, "- ") && len(strings.Fields(name)) == 1
		// One space more than the margin is a slip, unless the value has yet to start.
		slipped := indent(line) == margin+1 && len(fields.entries[key]) == 1 && len(fields.entries[key][0]) > 2
		if isEntry && (key == "" || indent(line) <= margin || slipped) {
			key, margin = fold(name), indent(line)
			fields.entries[key] = []string{strings.TrimSpace(value)}
		} else if key != "" {
			fields.entries[key] = append(fields.entries[key], " "+strings.Repeat(" ", indent(line))+text)
		}
	}
	return fields
}

func fold(key string) string {
	return strings.ReplaceAll(strings.ToLower(strings.Trim(key, " \t\"'")), "_", "-")
}

// Under returns the mapping that is a key's value.
func (f Fields) Under(key string) Fields {
	lines := f.entries[fold(key)]
	if inline, isFlow := strings.CutPrefix(strings.TrimSpace(strings.Join(lines, " ")), "{"); isFlow {
		lines = strings.Split(strings.TrimSuffix(inline, "}"), ",")
		for i, line := range lines {
			lines[i] = strings.TrimSpace(line)
		}
	}
	return split(lines)
}

// Text returns a key's value on one line, or "" if there is none. A value that is
// no YAML string, such as "Use when: it rains" or "[WIP] Tidy up", counts as it is written.
func (f Fields) Text(key string) string {
	text := strings.Join(f.entries[fold(key)], "\n")
	if value, ok := scalar(text); ok {
		text = value
	} else if text = strings.TrimLeft(text, ">|"); len(text) > 1 && strings.ContainsAny(text[:1], `"'`) && strings.HasSuffix(text, text[:1]) {
		text = text[1 : len(text)-1]
	}
	return strings.Join(strings.Fields(text), " ")
}

// Flag returns a key's value as a boolean, or otherwise if it is not one.
func (f Fields) Flag(key string, otherwise bool) bool {
	value := strings.ToLower(f.Text(key))
	if otherwise {
		return !slices.Contains([]string{"false", "no", "off"}, value)
	}
	return slices.Contains([]string{"true", "yes", "on"}, value)
}

func scalar(value string) (string, bool) {
	if value == "" || len(value) > maxValue {
		return "", false
	}
	file, err := parser.ParseBytes([]byte("key: "+value+"\n"), 0)
	if err != nil || len(file.Docs) != 1 {
		return "", false
	}
	mapping, ok := file.Docs[0].Body.(*ast.MappingNode)
	if !ok || len(mapping.Values) != 1 {
		return "", false
	}
	switch node := mapping.Values[0].Value.(type) {
	case *ast.NullNode:
		return "", true
	case *ast.LiteralNode:
		return node.Value.Value, true
	case *ast.StringNode, *ast.BoolNode, *ast.IntegerNode, *ast.FloatNode:
		return node.GetToken().Value, true
	}
	return "", false
}
