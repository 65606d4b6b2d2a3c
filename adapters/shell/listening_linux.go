package shell

import (
	"os"
	"strconv"
	"strings"
)

// listening returns the TCP ports of processes, each of which may have a network of its own.
func listening(pids []int) (found []int) {
	const address, state, inode, listens = 1, 3, 9, "0A"
	for _, pid := range pids {
		dir, open := "/proc/"+strconv.Itoa(pid), map[string]bool{}
		descriptors, _ := os.ReadDir(dir + "/fd")
		for _, descriptor := range descriptors {
			target, _ := os.Readlink(dir + "/fd/" + descriptor.Name())
			open[target] = true
		}
		for _, table := range []string{"/net/tcp", "/net/tcp6"} {
			sockets, _ := os.ReadFile(dir + table)
			for line := range strings.Lines(string(sockets)) {
				if row := strings.Fields(line); len(row) > inode && row[state] == listens && open["socket:["+row[inode]+"]"] {
					_, hex, _ := strings.Cut(row[address], ":")
					port, _ := strconv.ParseUint(hex, 16, 16)
					found = append(found, int(port))
				}
			}
		}
	}
	return found
}
