package tools

import (
	"path/filepath"
	"slices"
	"strings"

	"mirror/application/search"
)

// fileFilter is grep's glob and type.
type fileFilter struct {
	include, exclude []search.Pattern
	kind             *search.Pattern
}

func newFileFilter(globs, kind string) (fileFilter, error) {
	var filter fileFilter
	for _, glob := range splitGlobs(globs) {
		glob, excluded := strings.CutPrefix(glob, "!")
		pattern, err := search.Compile(strings.TrimSuffix(strings.TrimPrefix(glob, "./"), "/"))
		if err != nil {
			return filter, err
		}
		if excluded {
			filter.exclude = append(filter.exclude, pattern)
		} else {
			filter.include = append(filter.include, pattern)
		}
	}
	if kind == "" {
		return filter, nil
	}
	pattern, err := search.Compile(typeGlob(strings.ToLower(strings.TrimLeft(kind, "*."))))
	filter.kind = &pattern
	return filter, err
}

// splitGlobs takes several globs apart, as models join them with spaces or commas.
func splitGlobs(text string) []string {
	var globs []string
	depth, start := 0, 0
	for i, r := range text + "," {
		switch {
		case r == '{' || r == '[':
			depth++
		case r == '}' || r == ']':
			depth--
		case i == len(text), depth == 0 && (r == ',' || r == ' ' && strings.ContainsRune(text[start:i], '*')):
			if glob := strings.TrimSpace(text[start:i]); glob != "" {
				globs = append(globs, glob)
			}
			start = i + 1
		}
	}
	return globs
}

// keeps takes a path below root. A glob may start there or in the workspace.
func (f fileFilter) keeps(path, root string, folder bool) bool {
	matches := func(p search.Pattern) bool {
		return p.Match(path) || root != "." && p.Match(strings.TrimPrefix(filepath.ToSlash(root), "/")+"/"+path)
	}
	if excluded := slices.ContainsFunc(f.exclude, matches); excluded || folder {
		return !excluded
	}
	return (f.kind == nil || f.kind.Match(path)) && (f.include == nil || slices.ContainsFunc(f.include, matches))
}

// typeGlob knows the types that are more than an extension of the same name.
func typeGlob(kind string) string {
	for _, known := range [][2]string{
		{"c", "*.{c,h}"}, {"cpp c++", "*.{cpp,cc,cxx,hpp,hh,hxx,h,inl}"}, {"cs csharp", "*.cs"},
		{"clojure", "*.{clj,cljc,cljs}"}, {"css", "*.{css,scss}"}, {"docker dockerfile", "*Dockerfile*"},
		{"elixir", "*.{ex,exs,eex,heex}"}, {"erlang", "*.{erl,hrl}"}, {"golang", "*.go"}, {"haskell", "*.{hs,lhs}"},
		{"html", "*.{html,htm}"}, {"js javascript", "*.{js,jsx,mjs,cjs,vue}"}, {"julia", "*.jl"}, {"kotlin", "*.{kt,kts}"},
		{"make makefile", "{Makefile,makefile,GNUmakefile,*.mk}"}, {"md markdown", "*.{md,markdown,mdx}"},
		{"ocaml", "*.{ml,mli}"}, {"perl", "*.{pl,pm,t}"}, {"protobuf", "*.proto"}, {"py python", "*.{py,pyi}"},
		{"r", "*.{R,r,Rmd}"}, {"ruby", "{*.rb,*.gemspec,Gemfile,Rakefile}"}, {"rust", "*.rs"}, {"sh shell bash", "*.{sh,bash,zsh}"},
		{"terraform tf", "*.{tf,tfvars}"}, {"text", "*.txt"}, {"ts typescript", "*.{ts,tsx,mts,cts}"}, {"yaml yml", "*.{yaml,yml}"},
	} {
		if slices.Contains(strings.Fields(known[0]), kind) {
			return known[1]
		}
	}
	return "*." + kind
}
