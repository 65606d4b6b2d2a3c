package files

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"mirror/ports"
)

// watch is an inotify instance. The kernel queues an event before the change
// returns, so reading the queue when asked misses none.
type watch struct {
	disk    *Disk
	fd      int
	claimed int64
	dirs    map[int32]string
	changed map[string]bool
	lost    bool
}

// Watch implements ports.Tree. Editors need watches too, so all workspaces together take a quarter of the user's.
func (d *Disk) Watch(dirs []string) (ports.Watch, error) {
	const events = unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_ATTRIB | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE
	var limit int64
	setting, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches")
	_, _ = fmt.Sscan(string(setting), &limit)
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, err
	}
	w := &watch{disk: d, fd: fd, claimed: int64(len(dirs)), dirs: map[int32]string{}, changed: map[string]bool{}}
	if d.watched.Add(w.claimed) > limit/4 {
		w.Stop()
		return nil, errors.New("too many folders are being watched")
	}
	for _, dir := range dirs {
		if id, err := unix.InotifyAddWatch(fd, dir, events|unix.IN_ONLYDIR|unix.IN_DONT_FOLLOW); err == nil {
			w.dirs[int32(id)] = dir
		} else {
			w.changed[dir] = true
		}
	}
	return w, nil
}

func (w *watch) Changed() (dirs []string, known bool) {
	buffer := make([]byte, 64<<10)
	for {
		size, err := unix.Read(w.fd, buffer)
		if err != nil {
			w.lost = w.lost || !errors.Is(err, unix.EAGAIN)
			break
		}
		for events := buffer[:size]; len(events) > 0; {
			var event unix.InotifyEvent
			read, _ := binary.Decode(events, binary.NativeEndian, &event)
			if dir, found := w.dirs[event.Wd]; found {
				w.changed[dir] = true
			}
			w.lost = w.lost || event.Mask&unix.IN_Q_OVERFLOW != 0
			events = events[read+int(event.Len):]
		}
	}
	return slices.Sorted(maps.Keys(w.changed)), !w.lost
}

func (w *watch) Stop() {
	_ = unix.Close(w.fd)
	w.disk.watched.Add(-w.claimed)
}
