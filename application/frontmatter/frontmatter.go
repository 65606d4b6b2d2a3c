// Package frontmatter reads Markdown files that may start with YAML between two
// "---" lines, as people write them.
package frontmatter

import (
	"fmt"
	"slices"
	"strings"

	"mirror/domain/textfile"
)

// Document is a file's front matter and its text.
type Document struct {
	Fields
	// Body is what follows the front matter, trimmed, and BodyLine the line after the closing fence.
	Body     string
	BodyLine int
}

// Parse splits a file. Its error starts with the line at fault, as in "line 2: ...".
func Parse(data []byte) (Document, error) {
	text := strings.ReplaceAll(strings.ReplaceAll(strings.TrimPrefix(string(data), "\uFEFF"), "\r\n", "\n"), "\r", "\n")
	lines := strings.Split(text, "\n")
	if _, err := textfile.Decode(data); err != nil {
		at := slices.IndexFunc(lines, func(line string) bool { _, err := textfile.Decode([]byte(line)); return err != nil })
		return Document{}, fmt.Errorf("line %d: %w", at+1, err)
	}
	var document Document
	body := max(slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" }), 0)
	if isFence(lines[body]) {
		// A fence that is further in than the first is part of a value.
		size := slices.IndexFunc(lines[body+1:], func(line string) bool { return isFence(line) && indent(line) <= indent(lines[body])+1 })
		if size < 0 {
			size = slices.IndexFunc(lines[body+1:], isFence)
		}
		if size < 0 {
			return Document{}, fmt.Errorf("line %d: the front matter that starts here has no closing ---", body+1)
		}
		document.Fields = split(lines[body+1:][:size])
		body += size + 2
	}
	document.Body, document.BodyLine = strings.TrimSpace(strings.Join(lines[body:], "\n")), body+1
	return document, nil
}

func isFence(line string) bool { return strings.TrimSpace(line) == "---" }

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
