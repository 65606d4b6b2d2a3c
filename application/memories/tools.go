package memories

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"mirror/application/project"
	"mirror/application/tools"
	"mirror/domain/approval"
	"mirror/domain/memory"
	"mirror/ports"
)

const (
	// A search names maxHits memories, the first wholeHits of them in full.
	maxHits, wholeHits = 10, 3
	// maxLabels bounds the bytes of a memory's situation, keywords and globs together.
	maxLabels = 2048
)

var (
	//go:embed save_memory.md
	saveDescription string
	//go:embed search_memory.md
	searchDescription string
)

type saveRequest struct {
	Action    string      `json:"action" enum:"remember,forget,pin,unpin"`
	Kind      memory.Kind `json:"kind" enum:"preference,fact,procedure,pitfall,reference"`
	Content   string      `json:"content"`
	Key       string      `json:"key" help:"A short id; saving to it again overwrites"`
	ID        string      `json:"id" help:"To forget, pin or unpin"`
	Situation string      `json:"situation" help:"When it applies"`
	Replaces  string      `json:"replaces" help:"An outdated id"`
	Scope     string      `json:"scope" enum:"global,repository"`
	Globs     []string    `json:"path_globs" help:"Recall it when these files are touched"`
	Keywords  []string    `json:"keywords"`
}

type searchRequest struct {
	Query string        `json:"query"`
	Kinds []memory.Kind `json:"types" enum:"preference,fact,procedure,pitfall,reference"`
	Paths []string      `json:"paths"`
	ID    string        `json:"id"`
}

// tools need no approval, as they touch nothing but the memory that the user switched on.
func (k *keeper) tools() []ports.Tool {
	free := approval.Action{Effect: approval.Read}
	search := tools.Define("search_memory", searchDescription, func(_ context.Context, w ports.Workspace, r searchRequest) (ports.Plan, error) {
		subject := cmp.Or(r.ID, r.Query, strings.Join(r.Paths, " "))
		return tools.TextPlan(free, subject, func(ctx context.Context) (string, error) { return k.search(ctx, w, r) }), nil
	})
	search.Concurrent = true
	if k.Launch.NoSession {
		return []ports.Tool{search}
	}
	return []ports.Tool{search, tools.Define("save_memory", saveDescription, func(_ context.Context, w ports.Workspace, r saveRequest) (ports.Plan, error) {
		r.Action = cmp.Or(r.Action, "remember")
		subject := r.Action + " " + clip(cmp.Or(oneLine(r.Content), r.ID, r.Key), memory.MaxContent)
		return tools.TextPlan(approval.Action{Effect: approval.Read, Records: true}, subject, func(ctx context.Context) (string, error) {
			if r.Action == "remember" || r.Action == "pin" && r.Content != "" && r.ID == "" {
				return k.saveNew(ctx, w, r)
			}
			return k.alter(ctx, w, r)
		}), nil
	})}
}

func (k *keeper) saveNew(ctx context.Context, w ports.Workspace, r saveRequest) (string, error) {
	if err := memory.Check(r.Content); err != nil {
		return "", err
	} else if len(fmt.Sprint(r.Situation, r.Keywords, r.Globs)) > maxLabels {
		return "", fmt.Errorf("situation, keywords and path_globs have at most %d characters together", maxLabels)
	}
	m := memory.Memory{
		Ref: memory.Ref{Name: slug(cmp.Or(r.Key, r.ID))}, Kind: cmp.Or(r.Kind, memory.Fact), Content: strings.TrimSpace(r.Content),
		Situation: oneLine(r.Situation), Keywords: r.Keywords, Pinned: r.Action == "pin",
	}
	for _, glob := range r.Globs {
		relative, inside := k.inRepository(w, glob)
		if !inside || !doublestar.ValidatePattern(relative) {
			return "", fmt.Errorf("%q is not a glob in this repository: write it like src/**/*.go", glob)
		}
		m.Globs = append(m.Globs, relative)
	}
	var replaced []memory.Memory
	if r.Replaces != "" {
		earlier, err := k.named(ctx, w, r.Replaces)
		if err != nil {
			return "", fmt.Errorf("nothing was saved, as %w", err)
		}
		replaced, r.Scope = append(replaced, earlier), cmp.Or(r.Scope, earlier.Scope())
	} else if earlier, err := k.named(ctx, w, m.Name); err == nil {
		r.Scope = cmp.Or(r.Scope, earlier.Scope())
	}
	if r.Scope == "repository" || len(m.Globs) > 0 {
		m.Repository = k.repository(w)
	}
	m, err := k.save(ctx, w, m, replaced...)
	if err != nil {
		return "", err
	}
	return "Saved:\n" + tag(m, recalledSize), nil
}

func (k *keeper) alter(ctx context.Context, w ports.Workspace, r saveRequest) (string, error) {
	name := cmp.Or(r.ID, r.Key)
	if name == "" {
		return "", errors.New("id is missing: find it with search_memory")
	}
	m, err := k.named(ctx, w, name)
	if err != nil {
		return "", err
	}
	m.Pinned = r.Action == "pin"
	change := ports.MemoryChange{Put: []memory.Memory{m}}
	if r.Action == "forget" {
		change = ports.MemoryChange{Remove: []memory.Ref{m.Ref}}
	}
	if err := k.Store.Apply(ctx, change); err != nil {
		return "", err
	}
	// The whole text stays in the conversation, from where a mistake can be put right.
	return map[string]string{"forget": "Forgot", "pin": "Pinned", "unpin": "Unpinned"}[r.Action] + ":\n" + tag(m, len(m.Content)), nil
}

func (k *keeper) search(ctx context.Context, w ports.Workspace, r searchRequest) (string, error) {
	if r.ID != "" {
		m, err := k.named(ctx, w, r.ID)
		if err != nil {
			return "", err
		}
		return tag(m, len(m.Content)), nil
	}
	found, err := k.aboutPaths(ctx, w, r.Paths)
	if err != nil {
		return "", err
	}
	var more []memory.Memory
	if terms := memory.Query(r.Query); len(terms) > 0 {
		var matches memory.Matches
		matches, err = k.Store.Find(ctx, k.repository(w), terms, memory.Common)
		more = matches.Ranked(terms, false)
	} else if len(r.Paths) == 0 {
		more, err = k.Store.List(ctx, k.repository(w), false)
	}
	if err != nil {
		return "", err
	}
	var lines []string
	listed := map[memory.Ref]bool{}
	for _, m := range append(found, more...) {
		if len(lines) < maxHits && !listed[m.Ref] && (len(r.Kinds) == 0 || slices.Contains(r.Kinds, m.Kind)) {
			size := memory.MaxContent
			if listed[m.Ref] = true; len(lines) >= wholeHits {
				size = 120
			}
			lines = append(lines, tag(m, size))
		}
	}
	return cmp.Or(strings.Join(lines, "\n"), "No memory matches."), nil
}

// inRepository spells a path or a glob from the root of the workspace's checkout, which a relative one starts from already.
func (k *keeper) inRepository(w ports.Workspace, path string) (string, bool) {
	if path = strings.TrimSpace(path); filepath.IsAbs(path) {
		dirs, _ := project.Dirs(k.Files, w.Dir())
		path, _ = filepath.Rel(dirs[0], path)
	}
	return filepath.ToSlash(filepath.Clean(path)), filepath.IsLocal(path)
}
