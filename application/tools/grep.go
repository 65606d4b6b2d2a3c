package tools

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"mirror/application/search"
	"mirror/domain/approval"
	"mirror/ports"
)

const (
	defaultGrepRows = 250
	maxGrepOffset   = 100_000
	maxContextLines = 1_000
	maxSearchTime   = time.Minute
)

func (k *Kit) grep() ports.Tool {
	return definition{name: "grep", concurrent: true, prepare: k.prepareGrep, parameters: parameters{
		{name: "pattern", required: true, Type: stringType},
		{name: "path", Type: stringType, Help: "File or folder"},
		{name: "glob", Type: stringType, Help: "Such as *.{ts,tsx}; a leading ! excludes"},
		{name: "type", Type: stringType, Help: "Such as go, py or rust"},
		{name: "output_mode", Type: stringType, Choices: []string{"files_with_matches", "content", "count"}, Help: "Default files_with_matches"},
		{name: "-i", Type: booleanType, Help: "Ignore case"},
		{name: "-n", Type: booleanType, Help: "Line numbers; default true"},
		{name: "-A", Type: integerType, Help: "Lines after"},
		{name: "-B", Type: integerType, Help: "Lines before"},
		{name: "-C", Type: integerType, Help: "Lines around"},
		{name: "multiline", Type: booleanType, Help: "Match across lines"},
		{name: "head_limit", Type: integerType, Help: "Rows; default 250"},
		{name: "offset", Type: integerType, Help: "Rows to skip"},
	}}.tool()
}

func (k *Kit) prepareGrep(w ports.Workspace, args arguments) (ports.Plan, error) {
	rows := window{offset: args.number("offset", 0), limit: min(cmp.Or(args.number("head_limit", defaultGrepRows), maxListChars), maxListChars)}
	if rows.offset > maxGrepOffset {
		return ports.Plan{}, fmt.Errorf("offset is at most %d: narrow the search instead", maxGrepOffset)
	}
	query, err := grepQuery(args, rows).Prepare()
	if err != nil {
		return ports.Plan{}, err
	}
	filter, err := newFileFilter(args.text("glob"), args.text("type"))
	if err != nil {
		return ports.Plan{}, err
	}
	t := k.target(w, args.text("path"))
	return k.plan(t, approval.Read, ports.Preview{Subject: t.searchFor(query.Pattern)}, withSearchLimit(func(ctx context.Context) (ports.Output, error) {
		root, listing, held, err := k.searchable(ctx, w, t, filter)
		if err != nil {
			return ports.Output{}, err
		}
		findings, err := k.Finder.Grep(ctx, root.path, listing.Paths, query)
		if err != nil {
			return ports.Output{}, err
		}
		text := cmp.Or(rows.show(grepRows(root, findings.Hits, query.Query, args["-n"] != false)), noMatches(len(listing.Paths)+held, findings.Binary))
		return ports.Output{Text: joinLines(text, unreadable(listing.Unreadable+findings.Unreadable), withheld(held))}, nil
	})), nil
}

func grepQuery(args arguments, rows window) search.Query {
	query := search.Query{Pattern: args.text("pattern"), IgnoreCase: args.flag("-i"), Multiline: args.flag("multiline"), Enough: rows.offset + rows.limit + 1}
	around := args.number("-C", 0)
	before, after := min(args.number("-B", around), maxContextLines), min(args.number("-A", around), maxContextLines)
	switch mode := args.text("output_mode"); {
	case mode == "count":
		query.Detail = search.Counts
	case mode == "content" || mode == "" && before+after > 0:
		query.Detail, query.Before, query.After = search.Lines, before, after
	}
	return query
}

// searchable returns the files that t stands for, the folder that they are below, and
// how many more the policy holds back. A file that was named has been approved itself.
func (k *Kit) searchable(ctx context.Context, w ports.Workspace, t target, filter fileFilter) (target, search.Listing, int, error) {
	info, err := k.Files.Stat(t.path)
	switch {
	case err != nil:
		return t, search.Listing{}, 0, t.explain(err)
	case info.Mode().IsRegular():
		return target{path: filepath.Dir(t.path), shown: filepath.Dir(t.shown)}, search.Listing{Paths: []string{filepath.Base(t.path)}}, 0, nil
	case !info.IsDir():
		return t, search.Listing{}, 0, t.explain(ports.ErrNotRegular)
	}
	listing, err := k.Finder.Walk(ctx, search.Scope{Root: t.path, Top: w.Dir(), Keep: func(path string, entry fs.DirEntry) bool {
		return (entry.IsDir() || entry.Type().IsRegular()) && filter.keeps(path, t.shown, entry.IsDir())
	}})
	found, policy := len(listing.Paths), w.Policy()
	listing.Paths = slices.DeleteFunc(listing.Paths, func(path string) bool { return policy.Withholds(filepath.Join(t.path, path)) })
	return t, listing, found - len(listing.Paths), err
}

func grepRows(root target, hits []search.Hit, query search.Query, numbered bool) []string {
	var rows []string
	for _, hit := range hits {
		path := root.below(hit.Path)
		if query.Detail == search.Names {
			rows = append(rows, path)
		}
		if query.Detail == search.Counts {
			rows = append(rows, fmt.Sprintf("%s:%d", path, hit.Count))
		}
		for i, line := range hit.Lines {
			if query.Before+query.After > 0 && rows != nil && (i == 0 || line.Number > hit.Lines[i-1].Number+1) {
				rows = append(rows, "--")
			}
			mark := "-"
			if line.Match {
				mark = ":"
			}
			if numbered {
				mark = fmt.Sprint(mark, line.Number, mark)
			}
			rows = append(rows, path+mark+line.Text)
		}
	}
	return rows
}

func withheld(files int) string {
	if files == 0 {
		return ""
	}
	return fmt.Sprintf("[Not searched, as secret or under a rule: %d of the files.]", files)
}

func noMatches(files, binary int) string {
	switch files {
	case 0:
		return "No files to search: check path, glob and type. Ignored files are searched only if path names them."
	case binary:
		return "No matches found: only binary files are there, and those are skipped."
	}
	return "No matches found"
}
