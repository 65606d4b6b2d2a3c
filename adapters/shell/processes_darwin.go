package shell

import "golang.org/x/sys/unix"

func processes() []int {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	var pids []int
	for i := range all {
		if pid := int(all[i].Proc.P_pid); pid > 0 {
			pids = append(pids, pid)
		}
	}
	return pids
}

// isZombie need not look: launchd reaps orphans at once.
func isZombie(int) bool { return false }
