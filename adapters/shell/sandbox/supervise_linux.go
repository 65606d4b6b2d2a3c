package sandbox

import (
	"errors"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// request is struct seccomp_notif, and response is struct seccomp_notif_resp.
type (
	request struct {
		id        uint64
		pid, _    uint32
		call, _   uint32
		_         uint64
		arguments [6]uint64
	}
	response struct {
		id    uint64
		_     int64
		errno int32
		flags uint32
	}
)

// passOn lets the kernel make a call, and decide on it, as usual.
type passOn struct{}

func (passOn) Error() string { return "left to the kernel" }

// supervise has the helper answer the calls that a filter picks out, until the
// last process that the calling thread starts has ended.
func supervise(supervisor *sync.WaitGroup, f filter, perform func(*request) error) error {
	listener, err := f.install(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)
	if err != nil {
		return err
	}
	supervisor.Go(func() {
		defer func() { _ = unix.Close(listener) }()
		for {
			ready := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
			if _, err := unix.Poll(ready, -1); errors.Is(err, unix.EINTR) {
				continue
			} else if err != nil || ready[0].Revents&(unix.POLLHUP|unix.POLLNVAL) != 0 {
				return
			}
			answerOne(uintptr(listener), perform)
		}
	})
	return nil
}

func answerOne(listener uintptr, perform func(*request) error) {
	var r request
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&r))); errno != 0 {
		return
	}
	reply := response{id: r.id}
	if err := perform(&r); errors.Is(err, passOn{}) {
		reply.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	} else if err != nil {
		errno := unix.EPERM
		errors.As(err, &errno)
		reply.errno = -int32(errno)
	}
	_, _, _ = unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&reply)))
}

// argument counts from 1, and gives 0 for place 0.
func (r *request) argument(place int) uint64 {
	if place == 0 {
		return 0
	}
	return r.arguments[place-1]
}

// read copies what an argument points to, as far as the caller's memory goes.
func (r *request) read(place int, buffer []byte) ([]byte, error) {
	local := []unix.Iovec{{Base: &buffer[0]}}
	local[0].SetLen(len(buffer))
	n, err := unix.ProcessVMReadv(int(r.pid), local, []unix.RemoteIovec{{Base: uintptr(r.argument(place)), Len: len(buffer)}}, 0)
	return buffer[:max(n, 0)], err
}
