// Package architecture_test enforces the shape that AGENTS.md describes.
package architecture_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "mirror/"

// doesIO reports whether a standard package reaches outside the process.
func doesIO(imported string) bool {
	return slices.Contains([]string{"os", "net", "net/http", "syscall", "database/sql", "log", "io/ioutil"}, imported) || strings.HasPrefix(imported, "os/")
}

// forbidden says why the package in dir may not import a package, or "" if it may.
func forbidden(dir, imported string) string {
	from := strings.Split(dir, "/")
	local, isLocal := strings.CutPrefix(imported, module)
	to := strings.Split(local, "/")
	thirdParty := !isLocal && strings.Contains(to[0], ".")
	layers := map[string][]string{
		"domain": {"domain"}, "ports": {"domain"}, "application": {"domain", "ports", "application"},
		"adapters": {"domain", "ports", "adapters"}, "wiring": {"domain", "ports", "application", "adapters"}, "cmd": {"domain", "wiring"},
	}
	switch inner := from[0] == "domain" || from[0] == "ports"; {
	case isLocal && !slices.Contains(layers[from[0]], to[0]):
		return from[0] + " may not depend on " + to[0]
	case isLocal && from[0] == "adapters" && to[0] == "adapters" && from[1] != to[1]:
		return "an adapter may not depend on another"
	case inner && thirdParty:
		return "the domain and the ports use no third-party code"
	case (inner || from[0] == "application") && doesIO(imported):
		return "I/O belongs in an adapter"
	}
	return ""
}

// eachSource calls check with each Go file that is not a test.
func eachSource(t *testing.T, check func(name string, file *ast.File)) {
	root, checked := os.DirFS("../.."), 0
	for _, top := range []string{"cmd", "domain", "ports", "application", "adapters", "wiring"} {
		err := fs.WalkDir(root, top, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), "../../"+name, nil, parser.SkipObjectResolution)
			if err == nil {
				check(name, file)
				checked++
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if checked == 0 {
		t.Fatal("found no source")
	}
}

func TestImportsPointInwards(t *testing.T) {
	eachSource(t, func(name string, file *ast.File) {
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if why := forbidden(path.Dir(name), imported); why != "" {
				t.Errorf("%s imports %s: %s", name, imported, why)
			}
		}
	})
}

func TestOnlyAdaptersReadTheClockOrTheDisk(t *testing.T) {
	impure := []string{"time.Now", "time.Since", "time.Until", "time.Sleep", "time.After", "filepath.Abs", "filepath.EvalSymlinks", "filepath.Glob", "filepath.WalkDir"}
	eachSource(t, func(name string, file *ast.File) {
		for node := range ast.Preorder(file) {
			selector, ok := node.(*ast.SelectorExpr)
			if !ok || strings.HasPrefix(name, "adapters/") {
				continue
			}
			if pkg, ok := selector.X.(*ast.Ident); ok && slices.Contains(impure, pkg.Name+"."+selector.Sel.Name) {
				t.Errorf("%s uses %s.%s: take it from a port", name, pkg.Name, selector.Sel.Name)
			}
		}
	})
}

func TestTheRulesRefuseWhatTheyShould(t *testing.T) {
	for _, pair := range [][2]string{
		{"domain/a", "mirror/ports"}, {"domain/a", "github.com/google/uuid"}, {"domain/a", "os"}, {"ports", "mirror/application/a"},
		{"application/a", "mirror/adapters/b"}, {"application/a", "os/exec"}, {"adapters/a", "mirror/application/a"},
		{"adapters/a/b", "mirror/adapters/b"}, {"wiring", "mirror/tests/a"}, {"cmd/mirror", "mirror/adapters/a"},
	} {
		if forbidden(pair[0], pair[1]) == "" {
			t.Errorf("%s may import %s", pair[0], pair[1])
		}
	}
}

func TestTheTopLevelIsFixed(t *testing.T) {
	allowed := strings.Fields("cmd domain application ports adapters wiring tests docs bin dist")
	entries, err := os.ReadDir("../..")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if name := entry.Name(); entry.IsDir() && !strings.HasPrefix(name, ".") && !slices.Contains(allowed, name) {
			t.Errorf("%s/ does not belong at the top level", name)
		}
	}
}
