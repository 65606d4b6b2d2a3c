//go:build linux || darwin

package files

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

func hasOtherNames(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && stat.Nlink > 1
}

func isMountPoint(renameErr error) bool { return errors.Is(renameErr, syscall.EBUSY) }

// imitate gives twin the owner, extended attributes and mode of original. The
// mode comes last, as a change of owner clears the set-ID bits.
func imitate(twin, original *os.File, info fs.FileInfo) error {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || twin.Chown(int(stat.Uid), int(stat.Gid)) != nil || copyAttributes(int(twin.Fd()), int(original.Fd())) != nil || twin.Chmod(info.Mode()) != nil {
		return errNoTwin
	}
	return nil
}

func copyAttributes(to, from int) error {
	wanted, inherited := attributes(from), attributes(to)
	for name := range inherited {
		if _, keep := wanted[name]; !keep {
			if err := unix.Fremovexattr(to, name); err != nil {
				return err
			}
		}
	}
	for name, value := range wanted {
		if has, set := inherited[name]; !set || !bytes.Equal(has, value) {
			if err := unix.Fsetxattr(to, name, value, 0); err != nil {
				return err
			}
		}
	}
	return nil
}

// attributes returns those that can be read; many file systems have none.
func attributes(fd int) map[string][]byte {
	values := map[string][]byte{}
	names := sized(func(into []byte) (int, error) { return unix.Flistxattr(fd, into) })
	for name := range strings.FieldsFuncSeq(string(names), func(r rune) bool { return r == 0 }) {
		values[name] = sized(func(into []byte) (int, error) { return unix.Fgetxattr(fd, name, into) })
	}
	return values
}

// sized makes a call that first has to be asked how much room it needs.
func sized(call func([]byte) (int, error)) []byte {
	size, err := call(nil)
	if err != nil || size == 0 {
		return nil
	}
	data := make([]byte, size)
	if size, err = call(data); err != nil {
		return nil
	}
	return data[:size]
}
