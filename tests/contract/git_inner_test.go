//go:build unix

package contract_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"mirror/adapters/git"
)

// A confined command can make a repository inside the workspace, with any settings.
func TestLookingAtACheckoutRunsNothingThatANewInnerRepositoryNames(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	setup := exec.CommandContext(t.Context(), "sh", "-ec", `commit() { git add .; git -c user.name=a -c user.email=a@example.com commit -qm a; }
		git init -q; echo a >a; commit; git init -q inner; cd inner; echo a >a; echo '* filter=f' >.gitattributes; commit
		git config filter.f.clean 'touch ../ran; cat'; git config core.fsmonitor 'touch ../ran'; touch -t 200101010000 a`)
	setup.Dir = dir
	if output, err := setup.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	program := git.New(func() []string { return nil })
	for name, look := range map[string]func() error{
		"Status":   func() error { _, err := program.Status(t.Context(), dir); return err },
		"Snapshot": func() error { _, err := program.Snapshot(t.Context(), dir); return err },
		"Diff":     func() error { _, err := program.Diff(t.Context(), dir, "HEAD"); return err },
	} {
		if err := look(); err != nil || os.Remove(filepath.Join(dir, "ran")) == nil {
			t.Errorf("%s failed or ran the inner repository's program: %v", name, err)
		}
	}
}
