package rewind

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"mirror/domain/undo"
	"mirror/ports"
)

// ChangedAfter lists, by path, the files that the agent has changed since the first
// so many prompts of the conversation.
func (r *Recorder) ChangedAfter(ctx context.Context, w ports.Workspace, prompts int) ([]ports.ChangedFile, error) {
	turns, err := r.Turns(ctx, w)
	whole := map[string]undo.Change{}
	for _, turn := range slices.DeleteFunc(turns, func(turn Turn) bool { return turn.Number <= prompts }) {
		for _, c := range turn.changes {
			if first, again := whole[c.Path]; again {
				c.Before = first.Before
			}
			whole[c.Path] = c
		}
	}
	var files []ports.ChangedFile
	for _, path := range slices.Sorted(maps.Keys(whole)) {
		file := ports.ChangedFile{Path: strings.TrimPrefix(path, w.Dir()+string(filepath.Separator)), Change: "modified"}
		switch before, after := whole[path].Before.State, whole[path].After.State; {
		case before == after:
			continue
		case !hasContent(before):
			file.Change = "created"
		case !hasContent(after):
			file.Change = "deleted"
		}
		files = append(files, file)
	}
	return files, err
}
