//go:build linux || darwin

package sandbox

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
)

// Command is a program to start. The first of Args is its path.
type Command struct {
	Args, Env []string
	Dir       string
	// Files are its input and its two outputs.
	Files []*os.File
}

// Process is a started command. It has a session of its own, which has no controlling
// terminal and whose ID, like that of its first process group, is Pid.
type Process struct {
	Pid  int
	Wait func() (syscall.WaitStatus, error)
	// absent are the protected paths that did not exist, and that nothing kept it from making.
	absent []string
}

// Start starts the command with the rights of the calling thread.
func (c Command) Start() (*Process, error) {
	process, err := os.StartProcess(c.Args[0], c.Args, &os.ProcAttr{
		Dir: c.Dir, Env: c.Env, Files: c.Files, Sys: &syscall.SysProcAttr{Setsid: true},
	})
	if err != nil {
		return nil, err
	}
	return &Process{Pid: process.Pid, Wait: func() (syscall.WaitStatus, error) {
		state, err := process.Wait()
		if err != nil {
			return 0, err
		}
		return state.Sys().(syscall.WaitStatus), nil
	}}, nil
}

// Tidy moves aside each protected path that has appeared, and says so. Nothing
// is deleted, since the user may have made it meanwhile.
func (p *Process) Tidy(report io.Writer) {
	for _, path := range p.absent {
		if !exists(path) {
			continue
		}
		aside := path + ".blocked-" + strings.ToLower(rand.Text()[:6])
		outcome := "It was moved to " + aside
		if err := rename(path, aside); err != nil {
			outcome = fmt.Sprintf("It could not be moved away (%v): check it before you go on", err)
		}
		_, _ = fmt.Fprintf(report, "\nmirror: making %s is not permitted in the sandbox. %s\n", path, outcome)
	}
}
