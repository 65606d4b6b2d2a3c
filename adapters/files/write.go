package files

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"mirror/ports"
)

// errNoTwin reports that no new file can stand in for the old one.
var errNoTwin = errors.New("the file cannot be replaced")

// Write implements ports.Files. It renames a finished copy into place, unless
// that would lose something about the file: its other names, owner or mount.
func (d *Disk) Write(path string, data []byte, perm fs.FileMode) error {
	target, err := d.Resolve(path)
	if err == nil {
		err = write(target, data, perm)
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause // the name of a temporary file means nothing to the caller
	}
	if err != nil {
		return &fs.PathError{Op: "write", Path: path, Err: err}
	}
	return nil
}

func write(path string, data []byte, perm fs.FileMode) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return create(path, data, perm)
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return ports.ErrNotRegular
	case info.Mode()&0o222 == 0:
		return fs.ErrPermission // root could, but the mode says what the user wants
	}
	// Renaming needs no right to the file itself, so ask for that here.
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if hasOtherNames(info) {
		return overwrite(file, data)
	}
	err = replace(path, data, 0o600, func(twin *os.File) error { return imitate(twin, file, info) })
	if errors.Is(err, errNoTwin) || errors.Is(err, fs.ErrPermission) || isMountPoint(err) {
		return overwrite(file, data)
	}
	return err
}

func create(path string, data []byte, perm fs.FileMode) error {
	folderPerm := fs.FileMode(0o777)
	if perm&0o077 == 0 {
		folderPerm = 0o700
	}
	if err := os.MkdirAll(filepath.Dir(path), folderPerm); err != nil {
		return err
	}
	return replace(path, data, perm, func(*os.File) error { return nil })
}

func replace(path string, data []byte, perm fs.FileMode, finish func(*os.File) error) (err error) {
	name := filepath.Join(filepath.Dir(path), ".mirror-"+rand.Text()+".tmp")
	twin, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = twin.Close()
			_ = os.Remove(name)
		}
	}()
	if _, err := twin.Write(data); err != nil {
		return err
	}
	if err := finish(twin); err != nil {
		return err
	}
	if err := twin.Sync(); err != nil {
		return err
	}
	if err := twin.Close(); err != nil {
		return err
	}
	return os.Rename(name, path)
}

// overwrite changes a file in place, and puts the old content back on failure.
func overwrite(file *os.File, data []byte) error {
	old, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	// Growing comes first, so that a full disk is met before anything is lost.
	shared := min(len(old), len(data))
	if _, err = file.WriteAt(data[shared:], int64(shared)); err == nil {
		err = setContent(file, data[:shared], len(data))
	}
	if err != nil {
		_ = setContent(file, old, len(old))
	}
	return err
}

func setContent(file *os.File, start []byte, size int) error {
	_, err := file.WriteAt(start, 0)
	if cut := file.Truncate(int64(size)); err == nil {
		err = cut
	}
	if err != nil {
		return err
	}
	return file.Sync()
}
