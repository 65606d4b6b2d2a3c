//go:build !linux && !darwin

package files

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"mirror/ports"
)

// Open implements ports.Files.
func (d *Disk) Open(path string) (io.ReadCloser, error) {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "open", Path: path, Err: ports.ErrNotRegular}
	}
	return d.open(path, os.O_RDONLY)
}

const folderFlags = os.O_RDONLY

// openExact can only look first, as this system has no call that does both.
func openExact(path string, flags int) (*os.File, error) {
	if resolved, err := filepath.EvalSymlinks(path); err == nil && resolved != filepath.Clean(path) {
		return nil, &fs.PathError{Op: "open", Path: path, Err: ports.ErrLinked}
	}
	return os.OpenFile(path, flags, 0)
}
