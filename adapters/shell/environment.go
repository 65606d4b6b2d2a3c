//go:build linux || darwin

package shell

import (
	"os"
	"slices"
	"sync"

	"mirror/adapters/shell/environ"
	"mirror/ports"
)

// environment is mirror's own, made fit for commands that nobody can talk to.
type environment struct {
	keys ports.KeyVariables

	mu      sync.Mutex
	removed []string
	base    []string
}

// with returns the environment of one job.
func (e *environment) with(overrides []string) []string {
	keys := e.keys()
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.base == nil || !slices.Equal(keys, e.removed) {
		e.removed, e.base = keys, environ.Override(environ.Without(os.Environ(), keys), unattended())
	}
	if len(overrides) == 0 {
		return e.base
	}
	return environ.Override(slices.Clone(e.base), overrides)
}

func unattended() []string {
	settings := []string{"TERM=dumb", "NO_COLOR=1", "GIT_TERMINAL_PROMPT=0"}
	for _, name := range []string{"PAGER", "GIT_PAGER", "GH_PAGER", "MANPAGER", "SYSTEMD_PAGER", "AWS_PAGER"} {
		settings = append(settings, name+"=cat")
	}
	for _, name := range []string{"EDITOR", "VISUAL", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "GH_EDITOR", "JJ_EDITOR", "HGEDITOR"} {
		hint := "No editor can open here. Pass the text with an option such as -m, or set " + name + "=true to accept it as it is."
		settings = append(settings, name+`=sh -c 'echo "`+hint+`" >&2; exit 1'`)
	}
	return settings
}
