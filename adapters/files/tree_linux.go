package files

import (
	"io/fs"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"mirror/domain/undo"
)

// Stamps implements ports.Tree. It opens dir, so that its path is looked up once.
func (*Disk) Stamps(dir string, names []string) []undo.Stamp {
	stamps := make([]undo.Stamp, len(names))
	fd, err := unix.Open(dir, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err == nil {
		defer func() { _ = unix.Close(fd) }()
	}
	var x unix.Statx_t
	for i, name := range names {
		if err != nil || unix.Statx(fd, name, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BASIC_STATS|unix.STATX_BTIME, &x) != nil {
			stamps[i] = lstat(filepath.Join(dir, name))
			continue
		}
		if x.Mask&unix.STATX_BTIME == 0 {
			x.Btime = x.Mtime
		}
		stamps[i] = undo.Stamp{Size: int64(x.Size), Modified: nanos(x.Mtime), Changed: nanos(x.Ctime), Born: nanos(x.Btime), Inode: x.Ino}
		stamps[i].Kind, stamps[i].Perm = kindOf(modeOf(x.Mode))
	}
	return stamps
}

func nanos(at unix.StatxTimestamp) int64 { return at.Sec*int64(time.Second) + int64(at.Nsec) }

func modeOf(bits uint16) fs.FileMode {
	mode := fs.FileMode(bits) & fs.ModePerm
	for i, flag := range [...]fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if bits&(unix.S_ISVTX<<i) != 0 {
			mode |= flag
		}
	}
	switch bits & unix.S_IFMT {
	case unix.S_IFREG:
		return mode
	case unix.S_IFDIR:
		return mode | fs.ModeDir
	case unix.S_IFLNK:
		return mode | fs.ModeSymlink
	}
	return mode | fs.ModeIrregular
}

func refine(stamp *undo.Stamp, info fs.FileInfo) {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		stamp.Changed, stamp.Inode = stat.Ctim.Nano(), stat.Ino
	}
}

// Fence implements ports.Tree. Linux stamps files by a clock that moves in ticks,
// so it waits for the next one.
func (d *Disk) Fence() int64 {
	now := d.Now()
	var coarse unix.Timespec
	for range 100 { // a bound in case the clock is set back
		if unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &coarse) != nil || coarse.Nano() >= now {
			break
		}
		time.Sleep(200 * time.Microsecond)
	}
	return now
}
