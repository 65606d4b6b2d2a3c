package sandbox

import (
	"fmt"
	"strconv"

	"golang.org/x/sys/unix"
)

// firstUserNamespace is the inode that the kernel gives to the one that the system starts in.
const firstUserNamespace = 0xEFFFFFFD

// endDaemons kills all else in a helper's user namespace, even what has left its session.
// The helper must have been started with namespaces.
func endDaemons(helper int) {
	const maxRounds = 10 // a process may start another meanwhile
	var theirs unix.Stat_t
	if unix.Stat(userNamespace(helper), &theirs) != nil || theirs.Ino == firstUserNamespace {
		return
	}
	killed := map[int]bool{helper: true}
	for round, known := 0, 0; round < maxRounds && known < len(killed); round++ {
		known = len(killed)
		for _, name := range entries("/proc", nil) {
			if pid, err := strconv.Atoi(name); err == nil && !killed[pid] && livesIn(pid, theirs.Ino) {
				killed[pid] = true
				_ = unix.Kill(pid, unix.SIGKILL)
			}
		}
	}
}

func userNamespace(pid int) string { return fmt.Sprintf("/proc/%d/ns/user", pid) }

// livesIn reports whether a process is in a user namespace, or in one below it.
func livesIn(pid int, namespace uint64) (found bool) {
	fd, err := unix.Open(userNamespace(pid), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	for err == nil {
		var info unix.Stat_t
		found = found || unix.Fstat(fd, &info) == nil && info.Ino == namespace
		inner := fd
		fd, err = unix.IoctlRetInt(inner, unix.NS_GET_PARENT)
		_ = unix.Close(inner)
	}
	return found
}
