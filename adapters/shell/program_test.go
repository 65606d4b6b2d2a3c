//go:build linux || darwin

package shell_test

import (
	"io"
	"strings"
	"testing"

	"mirror/adapters/shell"
	"mirror/ports"
)

func TestAProgramGetsItsInputAndOnlyItsOwnEnvironment(t *testing.T) {
	t.Setenv("MIRRORS_OWN", "leaked")
	bash, cleanup := shell.New(func() []string { return nil })
	defer cleanup()
	var out strings.Builder
	exit, err := bash.Run(t.Context(), ports.Job{
		Program: []string{"sh", "-c", `read -r line; echo "$line,$0,$MIRRORS_OWN"`, "$(a b)"},
		Dir:     "/", Stdin: strings.NewReader("in\n"), Stdout: &out, Stderr: io.Discard,
	})
	if exit != 0 || err != nil || out.String() != "in,$(a b),\n" {
		t.Fatalf("got %d, %v, %q", exit, err, &out)
	}
}
