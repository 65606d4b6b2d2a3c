package python

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

//go:embed host/*.py host/mirror/*.py host/mirror/*/*.py
var embedded embed.FS

// unpack returns the folder of the host's source. Its name follows the content, so
// that versions of mirror can run side by side.
func (h *Hosts) unpack() (string, error) {
	hash := sha256.New()
	_ = fs.WalkDir(embedded, ".", func(path string, _ fs.DirEntry, _ error) error {
		content, _ := embedded.ReadFile(path) // a folder has none
		_, err := fmt.Fprintf(hash, "%s %d %s", path, len(content), content)
		return err
	})
	dir, err := h.once(fmt.Sprintf("host-%x", hash.Sum(nil)[:8]), func(dir string) error { return os.CopyFS(dir, embedded) })
	if err != nil {
		return "", fmt.Errorf("cannot unpack the Python host: %w", err)
	}
	return filepath.Join(dir, "host"), nil
}

// once returns a folder, which fill makes if it is not there. It appears whole or not at all.
func (h *Hosts) once(name string, fill func(dir string) error) (string, error) {
	dir := filepath.Join(h.dir, name)
	if exists(dir) {
		return dir, nil
	}
	if err := os.MkdirAll(h.dir, 0o700); err != nil {
		return "", err
	}
	draft, err := os.MkdirTemp(h.dir, "unfinished-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	if err := fill(draft); err != nil {
		return "", err
	}
	if err := os.Rename(draft, dir); err != nil && !exists(dir) { // another mirror may have been quicker
		return "", err
	}
	return dir, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
