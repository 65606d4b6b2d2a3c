package files

import "golang.org/x/sys/unix"

// openUnlinked fails with ELOOP if any part of path is a symlink.
func openUnlinked(path string, flags int) (int, error) {
	return unix.Open(path, flags|unix.O_NOFOLLOW_ANY, 0)
}
