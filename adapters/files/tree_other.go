//go:build !linux

package files

import (
	"errors"
	"path/filepath"

	"mirror/domain/undo"
	"mirror/ports"
)

// Stamps implements ports.Tree.
func (*Disk) Stamps(dir string, names []string) []undo.Stamp {
	stamps := make([]undo.Stamp, len(names))
	for i, name := range names {
		stamps[i] = lstat(filepath.Join(dir, name))
	}
	return stamps
}

// Fence implements ports.Tree. Here files are stamped by the real clock.
func (d *Disk) Fence() int64 { return d.Now() }

// Watch implements ports.Tree.
func (*Disk) Watch([]string) (ports.Watch, error) { return nil, errors.ErrUnsupported }
