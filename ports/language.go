package ports

import (
	"context"
	"errors"

	"mirror/domain/diagnostic"
)

// ErrNotInstalled reports a program that is not on PATH.
var ErrNotInstalled = errors.New("not installed")

// LanguageServers starts programs that speak the Language Server Protocol.
type LanguageServers interface {
	// Start runs a job's Script for the project in its Dir, until ctx ends. The options
	// are the server's own. It fails with ErrNotInstalled, or with why the server gave up.
	Start(ctx context.Context, job Job, options map[string]any) (LanguageServer, error)
}

// LanguageServer is a running server, for one goroutine.
type LanguageServer interface {
	// Compare returns the errors that the server knows of in the project, with each of
	// the revision's texts in turn, whatever is on disk. It fails once the server has
	// ended, and ends one that hangs.
	Compare(Revision) (before, after []diagnostic.Problem, err error)
}

// Revision is a change to one file. All paths are absolute.
type Revision struct {
	Path string
	// Language is the protocol's name for it, such as "go".
	Language      string
	Before, After string
	// Created, Changed and Deleted tell what has happened on disk since the last revision.
	Created, Changed, Deleted []string
}
