//go:build unix

package contract_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"mirror/adapters/fake"
	"mirror/adapters/lsp"
	"mirror/adapters/shell"
	"mirror/domain/diagnostic"
	"mirror/ports"
)

func realLanguageServers(t *testing.T) ports.LanguageServers {
	bash, cleanup := shell.New(func() []string { return nil })
	t.Cleanup(cleanup)
	return lsp.New(bash)
}

// codeProject has a space and an accent in its path, which an address must escape.
func codeProject(t *testing.T, files map[string]string) string {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	dir = filepath.Join(dir, "my café")
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func startLanguageServer(ctx context.Context, t *testing.T, command, dir string) ports.LanguageServer {
	t.Helper()
	var servers ports.LanguageServers = &fake.LanguageServers{Installed: []string{"fake"}}
	var options map[string]any
	if program := strings.Fields(command)[0]; program != "fake" {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%s is not on PATH; .ci/run installs it", program)
		}
		servers, options = realLanguageServers(t), map[string]any{"diagnosticsDelay": "0s"}
	}
	server, err := servers.Start(ctx, ports.Job{Script: command, Dir: dir}, options)
	if err != nil {
		t.Fatal(err)
	}
	return server
}

func causedBy(t *testing.T, server ports.LanguageServer, r ports.Revision) []diagnostic.Problem {
	t.Helper()
	before, after, err := server.Compare(r)
	if err != nil {
		t.Fatal(err)
	}
	return diagnostic.Caused(r.Path, diagnostic.State{Text: r.Before, Problems: before}, diagnostic.State{Text: r.After, Problems: after})
}

func TestLanguageServersReportOnEachTextWhateverIsOnDisk(t *testing.T) {
	for _, c := range []struct{ command, file, language, head, use string }{
		{"fake", "a.go", "go", "package a\n", "var _ = "},
		{"gopls", "a.go", "go", "package a\n", "var _ = "},
		{"pyright-langserver --stdio", "a.py", "python", "# a\n", "_ = "},
	} {
		t.Run(c.command, func(t *testing.T) {
			old, fresh := c.use+"undefined_old\n", c.use+"undefined_new\n"
			dir := codeProject(t, map[string]string{"go.mod": "module a\n", c.file: c.head + fresh + old})
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			server := startLanguageServer(ctx, t, c.command, dir)
			r := ports.Revision{Path: filepath.Join(dir, c.file), Language: c.language, Before: c.head + old, After: c.head + fresh + old}
			for range 2 {
				if got := causedBy(t, server, r); len(got) != 1 || got[0].Path != r.Path || got[0].Line != 2 || !strings.Contains(got[0].Message, "undefined_new") {
					t.Fatalf("got %v", got)
				}
			}
			r.Before, r.After = r.After, c.head
			if got := causedBy(t, server, r); len(got) != 0 {
				t.Fatalf("a repair caused %v", got)
			}
			stop()
			if _, _, err := server.Compare(r); !errors.Is(err, context.Canceled) {
				t.Fatalf("after its end: %v", err)
			}
		})
	}
}

func TestALanguageServerThatIsMissingSaysSo(t *testing.T) {
	for _, servers := range []ports.LanguageServers{&fake.LanguageServers{}, realLanguageServers(t)} {
		if _, err := servers.Start(t.Context(), ports.Job{Script: "no-such-server --stdio", Dir: "/"}, nil); !errors.Is(err, ports.ErrNotInstalled) {
			t.Errorf("%T: %v", servers, err)
		}
	}
}

func TestAProgramThatIsNoLanguageServerIsExplained(t *testing.T) {
	for script, want := range map[string]string{
		"echo out of memory >&2; exit 3":        "it exited with status 3, saying: out of memory",
		`printf 'hello\r\n\r\n'; exec sleep 60`: "it does not speak the Language Server Protocol",
	} {
		if _, err := realLanguageServers(t).Start(t.Context(), ports.Job{Script: script, Dir: "/"}, nil); err == nil || err.Error() != want {
			t.Errorf("%s: %v", script, err)
		}
	}
}

func TestGoplsFindsBrokenCallersAndHearsOfOtherChanges(t *testing.T) {
	const before, after = "package lib\n\nfunc F() {}\n", "package lib\n\nfunc F(int) {}\n"
	dir := codeProject(t, map[string]string{
		"go.mod": "module a\n", "lib/lib.go": after, "old/old.go": "package old\n\nvar _ = undefined_old\n",
		"use.go": "package a\n\nimport \"a/lib\"\n\nfunc g() { lib.F() }\n",
	})
	server := startLanguageServer(t.Context(), t, "gopls", dir)
	r := ports.Revision{Path: dir + "/lib/lib.go", Language: "go", Before: before, After: after}
	if got := causedBy(t, server, r); len(got) != 1 || got[0].Path != dir+"/use.go" || got[0].Line != 5 {
		t.Fatalf("got %v", got)
	}

	r.Before, r.After, r.Created = after, after+"var _ = generated\n", []string{dir + "/lib/generated.go"}
	if err := os.WriteFile(r.Created[0], []byte("package lib\n\nconst generated = 1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := causedBy(t, server, r); len(got) != 0 {
		t.Fatalf("got %v", got)
	}
}
