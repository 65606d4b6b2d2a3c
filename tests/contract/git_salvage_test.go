//go:build unix

package contract_test

import (
	"os"
	"os/exec"
	"testing"

	"mirror/adapters/git"
	"mirror/domain/worktree"
)

func TestWorkThatOnlyTheIndexKnowsOfIsListedAndSalvaged(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	sh := func(script string) string {
		shell := exec.CommandContext(t.Context(), "sh", "-ec", script)
		shell.Dir = dir
		output, err := shell.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		return string(output)
	}
	const flags = "git ls-files -v"
	before := sh(`git init -q; for f in assumed same skipped sparse; do echo old >$f; done; git add .
		git -c user.name=a -c user.email=a@example.com commit -qm a
		git update-index --skip-worktree skipped same sparse; git update-index --assume-unchanged assumed
		echo one >assumed; echo two >skipped; echo three >staged; git add staged; rm staged sparse; ` + flags)
	program := git.New(func() []string { return nil })

	work := gitResult(program.Status(t.Context(), dir))(t)
	staged, all, err := program.Salvage(t.Context(), dir, work)

	same(t, work, worktree.Work{Changed: []string{"staged"}, Overlooked: []string{"assumed", "skipped"}})
	same(t, err, nil)
	same(t, sh("git show "+all+":assumed "+all+":skipped "+staged+":staged "+all+":sparse"), "one\ntwo\nthree\nold\n")
	same(t, sh(flags), before)
}
