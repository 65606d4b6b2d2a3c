package shell

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
)

// listening returns the TCP ports of processes.
func listening(pids []int) (found []int) {
	if len(pids) == 0 {
		return nil
	}
	list := strings.ReplaceAll(strings.Trim(fmt.Sprint(pids), "[]"), " ", ",")
	// lsof fails if any one of the processes has no socket.
	fields, _ := exec.Command("/usr/sbin/lsof", "-nP", "-a", "-p", list, "-iTCP", "-sTCP:LISTEN", "-Fn").Output()
	for field := range strings.FieldsSeq(string(fields)) {
		if port, err := strconv.Atoi(field[strings.LastIndexByte(field, ':')+1:]); err == nil && field[0] == 'n' {
			found = append(found, port)
		}
	}
	return found
}
