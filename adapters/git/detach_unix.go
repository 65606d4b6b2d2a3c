//go:build unix

package git

import (
	"os/exec"
	"syscall"
)

// detach takes git off the terminal, so that nothing it starts can prompt there.
// It is stopped with a signal on which it removes its lock files.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
}
