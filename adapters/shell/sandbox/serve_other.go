//go:build !linux

package sandbox

// Serve reports false: only Linux has a helper.
func Serve([]string) bool { return false }
