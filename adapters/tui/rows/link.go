package rows

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

const (
	linkStart  = "\x1b]8;;"
	terminator = "\x1b\\"
	linkEnd    = linkStart + terminator
	// maxTarget is about the longest target that terminals accept.
	maxTarget = 2000
)

// Link makes styled text open an untrusted address. The text stays as it is if
// the address is not a plain web, mail or file one.
func Link(styled, address string) string {
	parsed, err := url.Parse(address)
	if err != nil || !slices.Contains([]string{"http", "https", "mailto", "file"}, parsed.Scheme) {
		return styled
	}
	target := parsed.String()
	if len(target) > maxTarget || strings.ContainsFunc(target, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return styled
	}
	return linkStart + target + terminator + styled + linkEnd
}

// FileLink makes styled text open a path, which may be relative to dir.
func FileLink(styled, dir, path string) string {
	if !filepath.IsAbs(path) {
		if dir == "" || path == "" || path[0] == '~' {
			return styled
		}
		path = filepath.Join(dir, path)
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	return Link(styled, address.String())
}
