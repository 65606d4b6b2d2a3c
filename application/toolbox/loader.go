package toolbox

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"mirror/domain/approval"
	"mirror/domain/conversation"
	"mirror/ports"
)

const (
	loaderName = "load_tools"
	// A search loads its best matches, and names some more.
	maxLoaded, maxNamed = 5, 20
	// announcementBytes is shared among the sources, for their tools' names.
	announcementBytes = 4 << 10
)

//go:embed load_tools.md
var loaderDescription string

func (b *Box) loader() ports.Tool {
	return ports.Tool{
		ToolSpec: conversation.ToolSpec{
			Name: loaderName, Description: strings.TrimSpace(loaderDescription),
			Parameters: json.RawMessage(`{"type":"object","properties":{"query":{"type":"string"}},"required":["query"]}`),
		},
		Concurrent: true,
		Prepare: func(_ context.Context, _ ports.Workspace, arguments string) (ports.Plan, error) {
			var args struct{ Query string }
			if json.Unmarshal([]byte(arguments), &args) != nil || strings.TrimSpace(args.Query) == "" {
				return ports.Plan{}, errors.New("query must be a string of tool names or keywords")
			}
			return ports.Plan{
				Action: approval.Action{Effect: approval.Read}, Preview: ports.Preview{Subject: args.Query},
				Run: func(context.Context, func(string)) (ports.Output, error) { return b.load(args.Query), nil },
			}, nil
		},
	}
}

// load takes the tools that a query names, or else those that match it best.
func (b *Box) load(query string) (output ports.Output) {
	words := strings.FieldsFunc(strings.ToLower(query), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-'
	})
	found := slices.DeleteFunc(slices.Clone(b.tools), func(t ports.Tool) bool { return !slices.Contains(words, strings.ToLower(t.Name)) })
	var more []ports.Tool
	// Among keywords, a word such as "read" names no tool.
	if len(found) == 0 || len(found) < len(words) {
		found = rank(b.waiting, words)
		found, more = found[:min(len(found), maxLoaded)], found[min(len(found), maxLoaded):min(len(found), maxLoaded+maxNamed)]
	}
	if len(found) == 0 {
		return ports.Output{Text: "No tool matches. " + announce(b.waiting)}
	}
	for _, tool := range found {
		output.Load = append(output.Load, tool.Name)
	}
	output.Text = "Loaded: " + strings.Join(output.Load, ", ")
	if len(more) > 0 {
		output.Text += "\nThese match too, and can be loaded by name:"
	}
	for _, tool := range more {
		output.Text += "\n" + gist(tool)
	}
	return output
}

// rank returns the tools that match any word, best first.
func rank(tools []ports.Tool, words []string) (found []ports.Tool) {
	scores := map[string]int{}
	for _, tool := range tools {
		name, description := strings.ToLower(tool.Name), strings.ToLower(tool.Description)
		parts := strings.FieldsFunc(name, func(r rune) bool { return r == '_' || r == '-' })
		for _, word := range words {
			switch {
			case name == word || strings.HasSuffix(name, "__"+word):
				scores[tool.Name] += 6
			case len(word) > 2 && strings.Contains(name, strings.TrimSuffix(word, "s")), slices.Contains(parts, word):
				scores[tool.Name] += 3
			case len(word) > 2 && strings.Contains(description, word):
				scores[tool.Name]++
			}
		}
		if scores[tool.Name] > 0 {
			found = append(found, tool)
		}
	}
	slices.SortStableFunc(found, func(a, b ports.Tool) int { return cmp.Compare(scores[b.Name], scores[a.Name]) })
	return found
}

// announce tells briefly what there is to load.
func announce(waiting []ports.Tool) string {
	if len(waiting) == 0 {
		return "All tools are loaded."
	}
	lines := []string{"Tools that " + loaderName + " can load:"}
	groups := bySource(waiting)
	for _, tools := range groups {
		source := tools[0].Source
		var names []string
		room := announcementBytes / len(groups)
		for i, tool := range tools {
			if source == "" {
				lines = append(lines, gist(tool))
				continue
			}
			_, short, _ := strings.Cut(tool.Name, source+"__")
			short = cmp.Or(short, tool.Name)
			if room -= len(short) + len(", "); room < 0 {
				names = append(names, fmt.Sprintf("%d more", len(tools)-i))
				break
			}
			names = append(names, short)
		}
		if source != "" {
			lines = append(lines, "- from "+source+": "+strings.Join(names, ", "))
		}
	}
	return strings.Join(lines, "\n")
}

// gist is a tool's name and the first sentence of its description.
func gist(tool ports.Tool) string {
	line, _, _ := strings.Cut(strings.TrimSpace(tool.Description), "\n")
	sentence, _, _ := strings.Cut(line, ". ")
	return strings.ToValidUTF8(fmt.Sprintf("- %s: %.100s", tool.Name, strings.TrimSuffix(sentence, ".")), "\uFFFD")
}
