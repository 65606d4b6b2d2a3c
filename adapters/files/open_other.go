//go:build !linux && !darwin

package files

import (
	"io"
	"io/fs"
	"os"

	"mirror/ports"
)

// Open implements ports.Files.
func (*Disk) Open(path string) (io.ReadCloser, error) {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "open", Path: path, Err: ports.ErrNotRegular}
	}
	return os.Open(path)
}
