package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// Serve is the helper, if args, the program's arguments, ask for one. It then
// returns true once mirror has gone. A program that uses a Sandbox calls it first.
func Serve(args []string) bool {
	if len(args) == 0 || args[0] != helperFlag {
		return false
	}
	namespaces := slices.Contains(args, "mount")
	err := prepareHelper(namespaces, slices.Contains(args, "net"))
	if json.NewEncoder(os.Stdout).Encode(failed(err)) != nil || err != nil {
		return true
	}
	for served := false; ; served = true {
		files, err := receive(unix.Stdin, 4)
		if err != nil {
			// Jobs come only from mirror, so the namespace is one that it made. It may have been killed.
			if served && namespaces {
				endDaemons(os.Getpid())
			}
			return true
		}
		go obey(files[0], Command{Files: files[1:]}, namespaces)
	}
}

func prepareHelper(namespaces, network bool) error {
	// For a moment a command shares its bounds with a thread of the helper, and could trace it.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return fmt.Errorf("forbid tracing: %w", err)
	}
	if err := unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return fmt.Errorf("withhold inherited files: %w", err)
	}
	if network {
		if err := raiseLoopback(); err != nil {
			return fmt.Errorf("set up a loopback: %w", err)
		}
	}
	if namespaces {
		if err := mountDevices(); err != nil {
			return fmt.Errorf("mount private devices: %w", err)
		}
	}
	// Some systems grant namespaces and then deny their use, so try it all.
	return onSpareThread(func() error {
		return confineThread(bounds{Files: true, Offline: true}, namespaces, new(sync.WaitGroup))
	})
}

func receive(socket, count int) (files []*os.File, err error) {
	rights := make([]byte, unix.CmsgSpace(4*count))
	size := 0
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		_, size, _, _, err = unix.Recvmsg(socket, make([]byte, 1), rights, unix.MSG_CMSG_CLOEXEC)
	}
	if messages, _ := unix.ParseSocketControlMessage(rights[:max(size, 0)]); len(messages) == 1 {
		fds, _ := unix.ParseUnixRights(&messages[0])
		for _, fd := range fds {
			files = append(files, os.NewFile(uintptr(fd), "job"))
		}
	}
	if len(files) != count {
		return nil, errors.Join(errors.New("no job was sent"), err)
	}
	return files, nil
}

func obey(line *os.File, command Command, namespaces bool) {
	defer func() { _ = line.Close() }()
	var supervisor sync.WaitGroup
	defer supervisor.Wait()
	var o order
	var process *Process
	err := json.NewDecoder(line).Decode(&o)
	if err == nil {
		command.Args, command.Env, command.Dir = o.Args, o.Env, o.Dir[0]
		err = onSpareThread(func() (err error) {
			if err = confineThread(o.Bounds, namespaces, &supervisor); err == nil {
				process, err = command.Start()
			}
			return err
		})
	}
	for _, file := range command.Files {
		_ = file.Close()
	}
	reports := json.NewEncoder(line)
	if err != nil {
		_ = reports.Encode(failed(err))
		return
	}
	if reports.Encode(report{Pid: process.Pid}) != nil {
		_ = unix.Kill(-process.Pid, unix.SIGKILL)
	}
	status, err := process.Wait()
	ended := failed(err)
	ended.Status = status
	_ = reports.Encode(ended)
}

// confineThread puts the calling thread, and all that it starts, within the bounds for good.
func confineThread(b bounds, namespaces bool, supervisor *sync.WaitGroup) error {
	if namespaces && b.Files {
		if err := mountView(b); err != nil {
			return fmt.Errorf("make the files read-only: %w", err)
		}
	}
	if err := restrictFiles(b, namespaces); err != nil {
		return fmt.Errorf("apply Landlock: %w", err)
	}
	if err := restrictCalls(b, namespaces, supervisor); err != nil {
		return fmt.Errorf("apply seccomp: %w", err)
	}
	return dropCapabilities()
}

// dropCapabilities leaves root only its rights over files, which the bounds limit.
func dropCapabilities() error {
	const overFiles = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER
	header, sets := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	kept := sets[0].Permitted & overFiles
	sets = [2]unix.CapUserData{{Permitted: kept, Effective: kept}}
	return unix.Capset(&header, &sets[0])
}
