// Package early keeps Bubble Tea's init from asking the terminal for its
// background colour, which eats keys typed ahead and blocks for five seconds
// when nothing answers. Bubble Tea skips the query when TERM is dumb.
//
// Go initialises the first ready package in order of import path. This one
// imports only syscall and sorts before os, so it runs before anything that
// needs os.
package early

import "syscall"

var term, hadTerm = syscall.Getenv("TERM")

func init() { _ = syscall.Setenv("TERM", "dumb") }

// Restore puts TERM back. Call it from the init of a package that imports Bubble Tea.
func Restore() {
	if hadTerm {
		_ = syscall.Setenv("TERM", term)
	} else {
		_ = syscall.Unsetenv("TERM")
	}
}
