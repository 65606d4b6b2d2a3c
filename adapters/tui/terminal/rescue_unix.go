//go:build unix

package terminal

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime/debug"
	"syscall"
	"time"
)

// rescueDelay keeps the start of the rescuer out of mirror's own.
const rescueDelay = 200 * time.Millisecond

// rescueScript waits for the first line of a crash report. Its output is the terminal.
const rescueScript = `trap '' INT QUIT; read -r line && { stty sane ixon <&1; printf '%s\n' "$1"; }`

// standBy keeps a rescuer until ctx ends.
func (t *Terminal) standBy(ctx context.Context) {
	select {
	case <-time.After(rescueDelay):
		context.AfterFunc(ctx, t.startRescuer())
	case <-ctx.Done():
	}
}

// startRescuer has a shell restore the terminal after a crash that no deferred call
// sees: a panic on another goroutine, or a fatal error of the runtime. The runtime
// copies its report to a socket that holds almost nothing, so the process cannot
// end, and give the terminal back to the user's shell, before the rescuer is done.
func (t *Terminal) startRescuer() (dismiss func()) {
	syscall.ForkLock.RLock()
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		syscall.ForkLock.RUnlock()
		return func() {}
	}
	for _, end := range ends {
		syscall.CloseOnExec(end)
		_ = syscall.SetsockoptInt(end, syscall.SOL_SOCKET, syscall.SO_SNDBUF, 1)
		_ = syscall.SetsockoptInt(end, syscall.SOL_SOCKET, syscall.SO_RCVBUF, 1)
	}
	syscall.ForkLock.RUnlock()
	report, heard := os.NewFile(uintptr(ends[0]), "report"), os.NewFile(uintptr(ends[1]), "heard")

	reset := modesOff
	if t.painter.Plain {
		reset = ""
	}
	rescuer := exec.Command("/bin/sh", "-c", rescueScript, "mirror-rescue", reset)
	rescuer.Dir, rescuer.Env, rescuer.Stdin, rescuer.Stdout = "/", []string{"PATH=/usr/bin:/bin"}, heard, t.out
	defer func() { _ = report.Close() }()
	// Only the rescuer may hold the other end, or a crash would wait for ever.
	if errors.Join(rescuer.Start(), heard.Close()) == nil {
		_ = debug.SetCrashOutput(report, debug.CrashOptions{})
	}
	return func() {
		_ = debug.SetCrashOutput(nil, debug.CrashOptions{})
		_ = rescuer.Wait()
	}
}
