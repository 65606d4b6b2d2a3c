package plugins

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"mirror/domain/approval"
)

const (
	maxEntries = 20_000
	maxBytes   = 200 << 20
	// maxDepth also ends a loop of links.
	maxDepth = 32
)

// survey lists the files of a plugin before any is copied.
type survey struct {
	*Ports
	// top is the folder that no link may leave.
	top, root string
	files     map[string]fs.FileMode
	entries   int
	size      int64
}

func (s *survey) visit(name string, depth int) error {
	path, err := s.Files.Resolve(filepath.Join(s.root, name))
	if err != nil {
		return err
	}
	if !approval.Within(s.top, path) {
		return fmt.Errorf("%s links to %s, outside the plugin. Put a copy in its place", name, path)
	}
	info, err := s.Files.Stat(path)
	if err != nil {
		return err
	}
	if s.entries, s.size = s.entries+1, s.size+info.Size(); s.entries > maxEntries || s.size > maxBytes || depth > maxDepth {
		return fmt.Errorf("it has over %d files, %d MB or %d levels of folders. Give the plugin's own folder", maxEntries, maxBytes>>20, maxDepth)
	}
	if !info.IsDir() {
		s.files[name] = 0o644 | info.Mode()&0o111
		return nil
	}
	entries, err := s.Files.ReadDir(path)
	for _, entry := range entries {
		if entry.Name() != ".git" && err == nil {
			err = s.visit(filepath.Join(name, entry.Name()), depth+1)
		}
	}
	return err
}

// copyIn installs all of root or nothing. Markdown gets the plugin's folders written
// in, as the model reads it with no shell to fill them in.
func (p *Plugins) copyIn(ctx context.Context, top, root, name string) error {
	s := &survey{Ports: &p.Ports, top: top, root: root, files: map[string]fs.FileMode{}}
	installed := &plugin{Ports: &p.Ports, manifest: manifest{Name: name}, root: filepath.Join(p.dir(), name)}
	err := s.visit(".", 0)
	for file, mode := range s.files {
		if err = errors.Join(err, ctx.Err()); err != nil {
			break
		}
		var data []byte
		if data, err = p.Files.Read(filepath.Join(root, file), maxBytes); err != nil {
			break
		}
		if strings.EqualFold(filepath.Ext(file), ".md") {
			data = []byte(installed.withFolders(string(data), func(folder string) string { return folder }))
		}
		err = p.Files.Write(filepath.Join(installed.root, file), data, mode)
	}
	if err != nil {
		return fmt.Errorf("%s was not installed: %w", name, errors.Join(err, p.erase(installed.root)))
	}
	return nil
}

// erase deletes a file, or a folder with all in it. Of a link it deletes only the link.
func (p *Plugins) erase(path string) error {
	err := p.Files.Remove(path)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	parent, _ := p.Files.Resolve(filepath.Dir(path))
	if target, _ := p.Files.Resolve(path); target != filepath.Join(parent, filepath.Base(path)) {
		return err
	}
	entries, _ := p.Files.ReadDir(path) // the last Remove reports whatever is wrong
	for _, entry := range entries {
		if err := p.erase(filepath.Join(path, entry.Name())); err != nil {
			return err
		}
	}
	return p.Files.Remove(path)
}
