//go:build linux || darwin

package shell_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"mirror/adapters/shell"
	"mirror/adapters/shell/sandbox"
	"mirror/ports"
)

func TestMain(m *testing.M) {
	if !sandbox.Serve(os.Args[1:]) {
		m.Run()
	}
}

// confined runs scripts in one throw-away workspace and home.
type confined struct {
	t         testing.TB
	bash      *shell.Bash
	stop      func()
	home, dir string
	bounds    ports.Confinement
}

func newConfined(t testing.TB) *confined {
	home, _ := filepath.EvalSymlinks(t.TempDir())
	c := &confined{t: t, home: home, dir: filepath.Join(home, "project")}
	t.Setenv("HOME", home)
	t.Setenv("TMPDIR", t.TempDir())
	c.bash, c.stop = newBash(t)
	if _, err := c.bash.Sandbox(true); err != nil {
		t.Skip("no sandbox here:", err)
	}
	if err := os.MkdirAll(filepath.Join(c.dir, "src"), 0o700); err != nil {
		t.Fatal(err)
	}
	c.bounds = ports.Confinement{Offline: true, Files: true, Writable: []string{c.dir}, Hidden: []string{home + "/.ssh"}}
	return c
}

func (c *confined) try(script string) (result, error) {
	var stdout, stderr strings.Builder
	exit, err := c.bash.Run(c.t.Context(), ports.Job{Script: script, Dir: c.dir, Confinement: &c.bounds, Stdout: &stdout, Stderr: &stderr})
	return result{exit, stdout.String(), stderr.String()}, err
}

func (c *confined) expect(script string, want result) {
	c.t.Helper()
	if got, err := c.try(script); err != nil || got != want {
		c.t.Errorf("%s: got %+v, %v; want %+v", script, got, err, want)
	}
}

func TestAConfinedCommandGetsItsBytesUnchangedAndNoKeysOrFiles(t *testing.T) {
	t.Setenv("SOME_API_KEY", "secret")
	t.Setenv("LATIN", "caf\xe9")
	c := newConfined(t)
	c.expect("cat; echo \"${SOME_API_KEY-unset} $LATIN\" '\xff'; for n in 3 4 5 6 7 8 9; do (: <&$n) 2>/dev/null && echo $n; done; kill -9 $$",
		result{exit: 137, stdout: "unset caf\xe9 \xff\n"})
}

func TestWhatAConfinedCommandLeavesEndsWithMirror(t *testing.T) {
	c := newConfined(t)
	dir, open := lifeline(t)
	dir, _ = filepath.EvalSymlinks(dir)
	c.bounds.Writable = append(c.bounds.Writable, dir)
	got, err := c.try("exec 3>" + dir + `/line; sleep 1000 & printf %s "$TMPDIR"`)
	if _, missing := os.Stat(got.stdout); err != nil || missing != nil {
		t.Fatal(got, err, missing)
	}
	line := open()
	c.stop()
	expectRest(t, line, "")
	if _, err := os.Stat(got.stdout); !os.IsNotExist(err) {
		t.Errorf("the private folder is left: %v", err)
	}
}

// needMounts skips a test of what only a sandbox with read-only mounts lets a command do.
func (c *confined) needMounts() {
	if offer, _ := c.bash.Sandbox(true); runtime.GOOS != "linux" || offer.Coarse {
		c.t.Skip("the sandbox has no namespaces")
	}
}

// heard passes on what is written to it.
type heard chan string

func (h heard) Write(p []byte) (int, error) {
	h <- string(p)
	return len(p), nil
}

func TestAProtectedPathThatADaemonMakesLaterIsMovedAside(t *testing.T) {
	needSetsid(t)
	c := newConfined(t)
	c.needMounts()
	later := make(heard, 8)
	script := "mkfifo go; setsid sh -c 'cat go; mkdir .git; sleep 1000' >/dev/null 2>&1 &"
	if _, err := c.bash.Run(t.Context(), ports.Job{Script: script, Dir: c.dir, Confinement: &c.bounds, Stdout: io.Discard, Stderr: io.Discard, Later: later}); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(c.dir+"/go", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if report := <-later; !strings.Contains(report, "moved to "+c.dir+"/.git.blocked-") {
		t.Errorf("got %q", report)
	}
	c.expect("test -e .git", result{exit: 1})
}

func TestARepositoryMadeOutsideTheSandboxStaysAndEndsTheCommandsThatCouldChangeIt(t *testing.T) {
	c := newConfined(t)
	c.needMounts()
	up, ended := make(heard, 1), make(chan string)
	go func() {
		var stderr strings.Builder
		_, _ = c.bash.Run(t.Context(), ports.Job{Script: "echo up; sleep 1000", Dir: c.dir, Confinement: &c.bounds, Stdout: up, Stderr: &stderr})
		ended <- stderr.String()
	}()
	<-up
	if _, err := c.bash.Run(t.Context(), ports.Job{Script: "mkdir .git", Dir: c.dir, Stdout: io.Discard, Stderr: io.Discard}); err != nil {
		t.Fatal(err)
	}
	if report := <-ended; !strings.Contains(report, "was stopped") {
		t.Errorf("got %q", report)
	}
	c.expect("ls -A", result{stdout: ".git\nsrc\n"})
}

func TestAConfinedDaemonEndsWithMirror(t *testing.T) {
	needSetsid(t)
	c := newConfined(t)
	c.needMounts()
	dir, open := lifeline(t)
	dir, _ = filepath.EvalSymlinks(dir)
	c.bounds.Writable = append(c.bounds.Writable, dir)
	c.expect("exec 3>"+dir+"/line; mkfifo up; setsid sh -c ': >up; sleep 1000' >/dev/null 2>&1 & cat up", result{})
	line := open()
	c.stop()
	expectRest(t, line, "")
}

func TestAWritableFolderThatIsAlsoProtectedIsReadOnly(t *testing.T) {
	c := newConfined(t)
	c.bounds.Protected = c.bounds.Writable
	c.expect("{ mkdir a || mkdir src/a; } 2>/dev/null; ls . src", result{stdout: ".:\nsrc\n\nsrc:\n"})
}

// killNamed kills the process whose ID is written to it.
type killNamed struct{}

func (killNamed) Write(p []byte) (int, error) {
	pid, err := strconv.Atoi(strings.TrimSpace(string(p)))
	if err != nil {
		return 0, err
	}
	return len(p), syscall.Kill(pid, syscall.SIGKILL)
}

func TestTheSandboxSurvivesTheLossOfItsHelperAndItsFolder(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has a helper")
	}
	c := newConfined(t)
	private, _ := c.try(`printf %s "$TMPDIR"`)
	job := ports.Job{Script: "echo $PPID; sleep 1000", Dir: c.dir, Confinement: &c.bounds, Stdout: killNamed{}, Stderr: io.Discard}
	if _, err := c.bash.Run(t.Context(), job); err == nil || !strings.Contains(err.Error(), "helper has ended") {
		t.Errorf("got %v", err)
	}
	if err := os.Remove(private.stdout); err != nil {
		t.Fatal(err)
	}
	c.expect(`echo again >"$TMPDIR/a" && cat "$TMPDIR/a"`, result{stdout: "again\n"})
}

func TestAConfinedJobThatCannotStartSaysWhy(t *testing.T) {
	c := newConfined(t)
	if _, err := c.try(strings.Repeat(" ", 2<<20)); err == nil || !strings.Contains(err.Error(), "too long") {
		t.Errorf("got %v", err)
	}
	c.dir += "/gone"
	if _, err := c.try("true"); err == nil || !strings.Contains(err.Error(), "no such file") {
		t.Errorf("got %v", err)
	}
}

func TestACacheThatIsMissingOrLeadsHomeMovesToThePrivateFolder(t *testing.T) {
	c := newConfined(t)
	outside := filepath.Join(c.home, "outside")
	for _, err := range []error{os.Mkdir(outside, 0o700), os.Mkdir(c.home+"/kept", 0o700), os.Symlink(outside, c.dir+"/link")} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for cache, want := range map[string]string{
		c.home + "/kept": c.home + "/kept", c.home + "/missing": "/cache/missing", c.dir + "/link": "/cache/link", c.home: "/cache/" + filepath.Base(c.home),
	} {
		var stdout strings.Builder
		script := `mkdir -p "$GOCACHE/a" && printf %s "${GOCACHE#"$TMPDIR"}"; ! mkdir ../outside/a`
		job := ports.Job{Script: script, Dir: c.dir, Env: []string{"GOCACHE=" + cache}, Confinement: &c.bounds, Stdout: &stdout, Stderr: io.Discard}
		if exit, err := c.bash.Run(t.Context(), job); exit != 0 || err != nil || stdout.String() != want {
			t.Errorf("%s: got %d, %v, %q; want %q", cache, exit, err, &stdout, want)
		}
	}
}

func BenchmarkRunConfined(b *testing.B) {
	c := newConfined(b)
	if _, err := c.bash.Run(b.Context(), ports.Job{Script: "git init -q; echo text >file", Dir: c.dir, Stdout: io.Discard, Stderr: io.Discard}); err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		c.expect("cat file", result{stdout: "text\n"})
	}
}

func needSetsid(t *testing.T) {
	if _, err := exec.LookPath("setsid"); err != nil {
		t.Skip("needs setsid, from util-linux")
	}
}
