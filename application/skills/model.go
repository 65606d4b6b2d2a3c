package skills

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mirror/application/tools"
	"mirror/domain/approval"
	"mirror/domain/keywords"
	"mirror/ports"
)

const (
	// describedBytes bounds a list with descriptions, and namedBytes one of names alone.
	describedBytes, namedBytes = 6 << 10, 2 << 10
	// minDescription is the shortest that a description is cut to.
	minDescription = 100
	maxMatches     = 10
)

var (
	//go:embed skill.md
	toolDescription string
	//go:embed listing.md
	listingHead string
)

func forModel(all []skill) []skill {
	return slices.DeleteFunc(slices.Clone(all), func(s skill) bool { return !s.listed })
}

// listing tells of the skills as fully as its budget allows.
func listing(all []skill) string {
	if len(all) == 0 {
		return ""
	}
	for size := maxDescription; size >= minDescription; size = size * 3 / 4 {
		if text := describe(all, size); len(text) <= describedBytes {
			return listingHead + text
		}
	}
	var names []string
	room := namedBytes
	for i, s := range slices.Backward(all) { // the closest first
		if room -= len(s.name) + len(", "); room < 0 {
			names = append(names, fmt.Sprintf("and %d more", i+1))
			break
		}
		names = append(names, s.name)
	}
	return listingHead + "There are many, so search them with the tool's query: " + strings.Join(names, ", ")
}

func describe(all []skill, size int) string {
	var text strings.Builder
	for _, s := range all {
		text.WriteString("- " + s.name + ": " + clip(s.description, size) + "\n")
	}
	return text.String()
}

type request struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments" help:"What to apply the skill to, if anything"`
	Query     string `json:"query" help:"Keywords, in place of a name"`
}

func (l *library) tool() ports.Tool {
	tool := tools.Define("skill", toolDescription, func(_ context.Context, w ports.Workspace, r request) (ports.Plan, error) {
		name := strings.TrimLeft(strings.TrimSpace(r.Name), "$/")
		if name == "" && strings.TrimSpace(r.Query) == "" {
			return ports.Plan{}, errors.New("give a name or a query")
		}
		return tools.TextPlan(approval.Action{Effect: approval.Read}, cmp.Or(name, r.Query), func(context.Context) (string, error) {
			all := l.refresh(w)
			switch s, found := find(all, name); {
			case name == "":
				return matches(all, r.Query), nil
			case !found:
				return "", fmt.Errorf("there is no skill %.64q. %s", name, matches(all, name+" "+r.Query))
			case !s.listed:
				return "", fmt.Errorf("only the user can start this skill, by writing $%s", s.name)
			default:
				return l.render(s, r.Arguments), nil
			}
		}), nil
	})
	// With a source, a first skill that turns up later leaves the prompt cache intact.
	tool.Concurrent, tool.Source = true, "skills"
	return tool
}

// matches describes the skills that share the most words with a query.
func matches(all []skill, query string) string {
	wanted, scores := keywords.Of(query), map[string]int{}
	found := slices.DeleteFunc(forModel(all), func(s skill) bool {
		name, description := keywords.Of(s.name), keywords.Of(s.description)
		for _, word := range wanted {
			if slices.Contains(name, word) {
				scores[s.name] += 2
			}
			if slices.Contains(description, word) {
				scores[s.name]++
			}
		}
		return scores[s.name] == 0
	})
	if len(found) == 0 {
		return "No skill matches these words."
	}
	slices.SortStableFunc(found, func(a, b skill) int { return scores[b.name] - scores[a.name] })
	return "Skills that match, to load by name:\n" + describe(found[:min(len(found), maxMatches)], maxDescription)
}
