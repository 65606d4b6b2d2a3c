// Package astgrep runs the ast-grep program over given files. The program only
// reports: it picks no file, reads no configuration and writes nothing.
package astgrep

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"mirror/application/capture"
	"mirror/domain/approval"
	"mirror/ports"
)

const (
	name = "ast-grep"
	// batchBytes keeps a command line well within what every system takes.
	batchBytes = 96 << 10
	maxReport  = 32 << 20
)

var errTooMany = errors.New("there are too many matches: narrow the pattern, path or glob")

// Query is a pattern and, unless it is nil, what should replace its matches.
type Query struct {
	Pattern, Language string
	Rewrite           *string
}

// Program is the installed ast-grep.
type Program struct {
	Shell ports.Shell
	Files ports.Files
	Env   ports.Env
	// Distrusted are the folders that the model can write. A search runs unasked, so nothing in them is run.
	Distrusted []string
}

// Search returns the matches in paths, which are relative to root, in order of file and place.
func (p Program) Search(ctx context.Context, root string, paths []string, query Query) (matches []Match, warning string, err error) {
	program, searchPath := p.locate()
	if program == "" {
		return nil, "", errors.New("ast-grep is not installed on PATH, outside the workspace: use grep and edit instead")
	}
	// A repository's sgconfig.yml can name a library to load.
	command := []string{program, "run", "--config=/dev/null", "--json=stream", "--pattern=" + query.Pattern}
	if query.Language != "" {
		command = append(command, "--lang="+query.Language)
	}
	if query.Rewrite != nil {
		command = append(command, "--rewrite="+*query.Rewrite)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	out := report{stop: stop}
	for len(paths) > 0 {
		batch := append(slices.Clone(command), "--")
		for size := 0; size < batchBytes && len(paths) > 0; paths = paths[1:] {
			batch, size = append(batch, "./"+paths[0]), size+len(paths[0])+len("./ ")
		}
		complaint := capture.Buffer{Head: 1000}
		exit, err := p.Shell.Run(ctx, ports.Job{Program: batch, Dir: root, Env: []string{"PATH=" + searchPath}, Stdout: &out, Stderr: &complaint})
		if err = cmp.Or(context.Cause(ctx), err); err != nil {
			return nil, "", err
		}
		if exit > 1 { // 1 is for no match
			return nil, "", fmt.Errorf("ast-grep failed with status %d: %s", exit, strings.TrimSpace(complaint.String()))
		}
		warning = cmp.Or(warning, strings.TrimSpace(complaint.String()))
	}
	matches, err = decode(out.text.String())
	return matches, warning, err
}

// locate returns the program, and the folders of PATH that can be trusted.
func (p Program) locate() (program, searchPath string) {
	trusted := func(path string) bool {
		resolved, err := p.Files.Resolve(path)
		return err == nil && !slices.ContainsFunc(p.Distrusted, func(dir string) bool { return approval.Within(dir, resolved) })
	}
	dirs := slices.DeleteFunc(filepath.SplitList(p.Env.Get("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) || !trusted(dir) })
	for _, dir := range dirs {
		path := filepath.Join(dir, name)
		if info, err := p.Files.Stat(path); err == nil && !info.IsDir() && trusted(path) {
			return path, strings.Join(dirs, string(filepath.ListSeparator))
		}
	}
	return "", ""
}

// report collects the program's output, and stops it past the limit.
type report struct {
	text strings.Builder
	stop context.CancelCauseFunc
}

func (r *report) Write(p []byte) (int, error) {
	if r.text.Len() > maxReport {
		r.stop(errTooMany)
		return len(p), nil
	}
	return r.text.Write(p)
}

func decode(text string) (matches []Match, err error) {
	for line := range strings.Lines(text) {
		var match Match
		if err := json.Unmarshal([]byte(line), &match); err != nil {
			return nil, fmt.Errorf("ast-grep's output is not understood: %w", err)
		}
		match.File = filepath.Clean(match.File)
		matches = append(matches, match)
	}
	slices.SortFunc(matches, func(a, b Match) int {
		x, y := a.Range.ByteOffset, b.Range.ByteOffset
		return cmp.Or(cmp.Compare(a.File, b.File), x.Start-y.Start, y.End-x.End)
	})
	return matches, nil
}
