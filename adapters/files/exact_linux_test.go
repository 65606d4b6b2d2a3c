package files

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func linkedFolder(t *testing.T) string {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	if err := errors.Join(os.Mkdir(dir+"/in", 0o700), os.Mkdir(dir+"/out", 0o700), os.WriteFile(dir+"/out/a", []byte("outside"), 0o600), os.Symlink("out", dir+"/link")); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestAnOldKernelFollowsNoLinkEither(t *testing.T) {
	dir := linkedFolder(t)
	for name, want := range map[string]error{"out/a": nil, "link": unix.ELOOP, "link/a": unix.ELOOP, "out/a/b": unix.ENOTDIR, "in/a": unix.ENOENT} {
		fd, err := openStepwise(dir+"/"+name, unix.O_RDONLY)
		if !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", name, err, want)
		}
		if err == nil {
			_ = unix.Close(fd)
		}
	}
}

func TestAFolderSwappedForALinkMeanwhileLeadsNowhere(t *testing.T) {
	dir, files := linkedFolder(t), New().Exact()
	swap := func() error {
		return unix.Renameat2(unix.AT_FDCWD, dir+"/in", unix.AT_FDCWD, dir+"/link", unix.RENAME_EXCHANGE)
	}
	if err := swap(); err != nil {
		t.Skip("this file system cannot swap names:", err)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		for range 20_000 {
			_ = swap()
		}
	}()
	for swapping := true; swapping; {
		select {
		case <-done:
			swapping = false
		default:
		}
		if data, _ := files.Read(dir+"/in/a", 10); string(data) == "outside" {
			t.Error("read through the link")
		}
		_ = files.Write(dir+"/in/a", []byte("inside"), 0o600)
	}
	if data, _ := os.ReadFile(dir + "/out/a"); string(data) != "outside" {
		t.Errorf("wrote through the link: %q", data)
	}
}
