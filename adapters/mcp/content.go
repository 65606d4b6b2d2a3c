package mcp

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"mirror/ports"
)

// content gathers a server's answer as text and images.
type content struct {
	lines  []string
	images [][]byte
	failed bool
}

func (c *content) result() ports.MCPResult {
	return ports.MCPResult{Text: strings.Join(c.lines, "\n"), Images: c.images, Failed: c.failed}
}

// addResult leaves out structured content that the text already spells out, as servers are told to do.
func (c *content) addResult(result *sdk.CallToolResult) {
	c.failed = result.IsError
	for _, part := range result.Content {
		c.add(part)
	}
	wrapper, _ := result.StructuredContent.(map[string]any)
	repeats := func(line string) bool {
		var value any
		if json.Unmarshal([]byte(line), &value) != nil {
			value = line
		}
		for _, only := range wrapper {
			if len(wrapper) == 1 && (only == line || reflect.DeepEqual(only, value)) {
				return true
			}
		}
		return reflect.DeepEqual(value, result.StructuredContent)
	}
	if result.StructuredContent != nil && len(c.images) == 0 && !slices.ContainsFunc(c.lines, repeats) {
		data, _ := json.Marshal(result.StructuredContent)
		c.lines = append(c.lines, string(data))
	}
}

func (c *content) add(part sdk.Content) {
	switch part := part.(type) {
	case *sdk.TextContent:
		c.lines = append(c.lines, part.Text)
	case *sdk.ImageContent:
		c.images = append(c.images, part.Data)
	case *sdk.AudioContent:
		c.addOpaque("Audio", part.MIMEType, part.Data)
	case *sdk.ResourceLink:
		c.addLink(part.URI, part.Name, part.Description)
	case *sdk.EmbeddedResource:
		c.addLink(part.Resource.URI, "", "")
		c.addResource(part.Resource)
	}
}

func (c *content) addLink(uri, name, description string) {
	c.lines = append(c.lines, strings.TrimRight(fmt.Sprintf("Resource %s %s: %s", uri, name, description), ": "))
}

func (c *content) addResource(resource *sdk.ResourceContents) {
	switch {
	case resource.Blob == nil:
		c.lines = append(c.lines, resource.Text)
	case strings.HasPrefix(resource.MIMEType, "image/") && !strings.Contains(resource.MIMEType, "svg"):
		c.images = append(c.images, resource.Blob)
	case utf8.Valid(resource.Blob) && !slices.Contains(resource.Blob, 0):
		c.lines = append(c.lines, string(resource.Blob))
	default:
		c.addOpaque("Binary data", resource.MIMEType, resource.Blob)
	}
}

func (c *content) addOpaque(kind, mediaType string, data []byte) {
	c.lines = append(c.lines, fmt.Sprintf("[%s (%s, %d bytes), which cannot be shown]", kind, mediaType, len(data)))
}
