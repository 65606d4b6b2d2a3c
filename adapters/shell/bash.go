//go:build linux || darwin

package shell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"mirror/ports"
)

// drainTime is how long output may still arrive after the shell's exit, if
// something that it started holds a pipe open.
const drainTime = 50 * time.Millisecond

// Bash implements ports.Shell.
type Bash struct {
	program     func() (string, error)
	environment environment
	sessions    sessions
}

// New returns a shell, and a function that ends all that its jobs left running.
func New(keys ports.KeyVariables) (*Bash, func()) {
	b := &Bash{program: sync.OnceValues(findShell), environment: environment{keys: keys}}
	return b, b.sessions.close
}

func findShell() (string, error) {
	for _, name := range []string{"bash", "/bin/bash", "/bin/sh"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("there is no shell: install bash and put it on PATH")
}

// Run implements ports.Shell.
func (b *Bash) Run(ctx context.Context, job ports.Job) (int, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	stdout, err := newStream(job.Stdout)
	if err != nil {
		return 0, err
	}
	stderr, err := newStream(job.Stderr)
	if err != nil {
		stdout.close()
		return 0, err
	}
	process, err := b.start(job, stdout.inlet, stderr.inlet)
	if err != nil {
		stdout.close()
		stderr.close()
		return 0, err
	}
	b.sessions.begin(process.Pid)
	go stdout.carry()
	go stderr.carry()
	stopped := make(chan struct{})
	disarm := context.AfterFunc(ctx, func() {
		defer close(stopped)
		terminate(process.Pid)
	})
	state, err := process.Wait()
	if !disarm() {
		<-stopped
		err = ctx.Err()
	}
	held := finish(stdout, stderr)
	b.sessions.end(process.Pid, held || syscall.Kill(-process.Pid, 0) == nil)
	if err != nil {
		return 0, err
	}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return state.ExitCode(), nil
}

// start gives the job a session of its own, which has no controlling terminal and
// whose ID, like that of its first process group, is the shell's process ID.
func (b *Bash) start(job ports.Job, stdout, stderr *os.File) (*os.Process, error) {
	program, err := b.program()
	if err != nil {
		return nil, err
	}
	stdin, err := os.Open(os.DevNull)
	if err != nil {
		return nil, err
	}
	defer func() { _ = stdin.Close() }()
	process, err := os.StartProcess(program, []string{program, "-c", "--", job.Script}, &os.ProcAttr{
		Dir:   job.Dir,
		Env:   b.environment.with(job.Env),
		Files: []*os.File{stdin, stdout, stderr},
		Sys:   &syscall.SysProcAttr{Setsid: true},
	})
	if errors.Is(err, syscall.E2BIG) {
		return nil, errors.New("the command is too long for the system: put its text in a file")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start a shell in %s: %w", job.Dir, err)
	}
	return process, nil
}
