package files

import (
	"io/fs"
	"syscall"

	"mirror/domain/undo"
)

func refine(stamp *undo.Stamp, info fs.FileInfo) {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		stamp.Changed, stamp.Born, stamp.Inode = stat.Ctimespec.Nano(), stat.Birthtimespec.Nano(), stat.Ino
	}
}
