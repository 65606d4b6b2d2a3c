package fake

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"syscall"
	"time"

	"mirror/domain/undo"
	"mirror/ports"
)

// treeTime is the stamp of a tick. It is no whole second, which would mean a coarse clock.
func treeTime(ticks int64) int64 { return ticks*int64(time.Second) + 1 }

// Stamps implements ports.Tree, as a file system that keeps one time and no inodes.
func (f *Files) Stamps(dir string, names []string) []undo.Stamp {
	dir, _ = f.Resolve(dir)
	f.mu.Lock()
	defer f.mu.Unlock()
	stamps := make([]undo.Stamp, len(names))
	for i, name := range names {
		node, exists := f.nodes[path.Join(dir, name)]
		at := treeTime(node.modified.Unix())
		stamp := undo.Stamp{Kind: undo.File, Perm: node.mode.Perm(), Size: node.Size(), Modified: at, Changed: at, Born: at}
		switch {
		case !exists:
			continue
		case node.IsDir():
			stamp.Kind, stamp.Changed = undo.Folder, treeTime(f.ticks) // any write may have been in it
			stamp.Size = int64(len(f.nodes))
		case node.mode&fs.ModeSymlink != 0:
			stamp.Kind, stamp.Perm = undo.Link, 0
		}
		stamps[i] = stamp
	}
	return stamps
}

// Readlink implements ports.Tree.
func (f *Files) Readlink(name string) (string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if node := f.nodes[name]; node.mode&fs.ModeSymlink != 0 {
		return node.data, nil
	}
	return "", &fs.PathError{Op: "readlink", Path: name, Err: syscall.EINVAL}
}

// Place implements ports.Tree.
func (f *Files) Place(name string, state undo.State, data []byte) error {
	if dir, err := f.Resolve(path.Dir(name)); err != nil || dir != path.Dir(name) {
		return fmt.Errorf("%s now leads through a symlink", path.Dir(name))
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if old, exists := f.nodes[name]; exists && old.IsDir() != (state.Kind == undo.Folder) {
		return &fs.PathError{Op: "place", Path: name, Err: fs.ErrExist}
	}
	if f.writeErr != nil {
		return f.writeErr
	}
	f.store(name, string(data), map[undo.Kind]fs.FileMode{undo.Folder: fs.ModeDir, undo.Link: fs.ModeSymlink}[state.Kind]|state.Perm)
	return nil
}

// Now implements ports.Tree.
func (f *Files) Now() int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.ticks++
	return treeTime(f.ticks)
}

// Fence implements ports.Tree.
func (f *Files) Fence() int64 { return f.Now() }

// Watch implements ports.Tree.
func (*Files) Watch([]string) (ports.Watch, error) { return nil, errors.ErrUnsupported }
