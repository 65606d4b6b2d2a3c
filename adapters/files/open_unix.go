//go:build linux || darwin

package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"mirror/ports"
)

// Open implements ports.Files. It bypasses os.File, whose bookkeeping costs more
// than reading a typical source file.
func (d *Disk) Open(path string) (io.ReadCloser, error) {
	fd, err := uninterrupted(func() (int, error) {
		const flags = syscall.O_RDONLY | syscall.O_CLOEXEC | syscall.O_NONBLOCK
		if d.exact {
			return openUnlinked(path, flags)
		}
		return syscall.Open(path, flags|syscall.O_NOFOLLOW, 0)
	})
	if err != nil {
		return nil, openError(path, err)
	}
	return descriptor(fd), nil
}

const folderFlags = syscall.O_RDONLY | syscall.O_DIRECTORY

func openExact(path string, flags int) (*os.File, error) {
	fd, err := uninterrupted(func() (int, error) { return openUnlinked(path, flags|syscall.O_CLOEXEC) })
	if err != nil {
		return nil, openError(path, err)
	}
	return os.NewFile(uintptr(fd), path), nil
}

func openError(path string, err error) error {
	if errors.Is(err, syscall.ELOOP) {
		err = ports.ErrLinked
	}
	return &fs.PathError{Op: "open", Path: path, Err: err}
}

type descriptor int

func (d descriptor) Read(p []byte) (int, error) {
	n, err := uninterrupted(func() (int, error) { return syscall.Read(int(d), p) })
	if n == 0 && err == nil && len(p) > 0 {
		return 0, io.EOF
	}
	return max(n, 0), err
}

func (d descriptor) Close() error { return syscall.Close(int(d)) }

func uninterrupted(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, syscall.EINTR) {
			return n, err
		}
	}
}
