package ports

import (
	"io/fs"
)

// Files is the file system. Paths are absolute. Errors wrap fs.ErrNotExist and
// fs.ErrPermission where those apply.
type Files interface {
	// Read returns a regular file's content. It refuses one larger than limit bytes.
	Read(path string, limit int64) ([]byte, error)
	// Write replaces a file's content, wholly or not at all, and keeps all else
	// about it. It follows symlinks. A new file gets perm, and its missing parents
	// are created: private ones if perm is private.
	Write(path string, data []byte, perm fs.FileMode) error
	Remove(path string) error
	// Stat follows symlinks.
	Stat(path string) (fs.FileInfo, error)
	// ReadDir lists a folder, sorted by name.
	ReadDir(path string) ([]fs.DirEntry, error)
	// Resolve follows every symlink in path, the end of which need not exist.
	Resolve(path string) (string, error)
}
