package ports

import (
	"context"
	"io"
)

// Shell runs commands for the model and the user.
type Shell interface {
	// Run runs a job with no terminal, and returns its exit code: 128
	// plus the number of a signal that killed it. It returns when the shell exits;
	// what that leaves running ends with mirror. If ctx ends first, Run stops all
	// of the job's processes and fails with ctx's error.
	Run(ctx context.Context, job Job) (exit int, err error)
}

// Job is a shell command.
type Job struct {
	Script string
	// Program, if set, is a name and arguments to run in place of a shell, with Env
	// as its whole environment. One that cannot be started is an error.
	Program []string
	Dir     string
	// Env, as NAME=value, overrides mirror's environment, of which the job gets
	// all but the KeyVariables.
	Env []string
	// Stdin, if set, is the job's input. A last Read may outlast Run.
	Stdin io.Reader
	// Stdout and Stderr may be written at the same time, but never after Run returns.
	Stdout, Stderr io.Writer
}

// KeyVariables names the environment variables that may hold a provider's key.
// It is called for each job, so it must be quick.
type KeyVariables func() []string
