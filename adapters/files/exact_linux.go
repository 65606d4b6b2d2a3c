package files

import (
	"errors"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// openUnlinked fails with ELOOP if any part of path is a symlink.
func openUnlinked(path string, flags int) (int, error) {
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: uint64(flags), Resolve: unix.RESOLVE_NO_SYMLINKS})
	if errors.Is(err, unix.ENOSYS) || errors.Is(err, unix.EPERM) { // an old kernel, or a container's filter
		return openStepwise(filepath.Clean(path), flags)
	}
	return fd, err
}

func openStepwise(path string, flags int) (int, error) {
	if filepath.Dir(path) == path {
		return unix.Open(path, flags, 0)
	}
	parent, err := openStepwise(filepath.Dir(path), unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC)
	if err != nil {
		return -1, err
	}
	defer func() { _ = unix.Close(parent) }()
	fd, err := unix.Openat(parent, filepath.Base(path), flags|unix.O_NOFOLLOW, 0)
	if errors.Is(err, unix.ENOTDIR) {
		if _, notLink := unix.Readlinkat(parent, filepath.Base(path), make([]byte, 1)); notLink == nil {
			err = unix.ELOOP
		}
	}
	return fd, err
}
