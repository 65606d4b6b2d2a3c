package overview

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"mirror/application/search"
)

// tree draws as many whole levels of the project as fit in a block.
func (p *Project) tree(ctx context.Context, dir string) (string, error) {
	listing, err := p.Finder.Walk(ctx, search.Scope{Root: dir})
	if err != nil {
		return "", err
	}
	var drawn string
	for depth := 1; ; depth++ {
		var next strings.Builder
		drawLevels(&next, listing.Paths, 0, "", depth)
		tooLarge := next.Len() > maxBlockBytes || strings.Count(next.String(), "\n") > maxBlockLines
		if next.String() == drawn || tooLarge && depth > 1 {
			return cmp.Or(drawn, "No files."), nil
		}
		drawn = next.String()
	}
}

// drawLevels draws paths that are in tree order and share their first bytes, up to from.
func drawLevels(to *strings.Builder, paths []string, from int, indent string, depth int) {
	for len(paths) > 0 {
		name, _, isFolder := strings.Cut(paths[0][from:], "/")
		count, below := 1, from+len(name)+1
		for isFolder && count < len(paths) && strings.HasPrefix(paths[count], paths[0][:below]) {
			count++
		}
		if strings.ContainsFunc(name, unicode.IsControl) {
			name = strconv.Quote(name)
		}
		switch {
		case !isFolder:
			fmt.Fprintf(to, "%s%s\n", indent, name)
		case depth == 1:
			fmt.Fprintf(to, "%s%s/ (files: %d)\n", indent, name, count)
		default:
			fmt.Fprintf(to, "%s%s/\n", indent, name)
			drawLevels(to, paths[:count], below, indent+"  ", depth-1)
		}
		paths = paths[count:]
	}
}
