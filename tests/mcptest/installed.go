package mcptest

import (
	"os/exec"
	"testing"
)

// Installed finds a program from npm, or skips the test.
func Installed(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Skipf("%s is not on PATH; .ci/run installs it", name)
	}
	return path
}
