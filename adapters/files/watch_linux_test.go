package files_test

import (
	"errors"
	"os"
	"slices"
	"testing"

	"mirror/adapters/files"
)

func TestAWatchNamesTheFoldersThatChangedAtOnce(t *testing.T) {
	dirs := []string{t.TempDir(), t.TempDir(), t.TempDir()}
	before := errors.Join(os.WriteFile(dirs[0]+"/edited", nil, 0o600), os.WriteFile(dirs[1]+"/read", nil, 0o600))
	watch, err := files.New().Watch(dirs)
	if err != nil {
		t.Skip("this system has no inotify watches to spare: ", err)
	}
	defer watch.Stop()

	_, err = os.ReadFile(dirs[1] + "/read")
	if err := errors.Join(before, err, os.WriteFile(dirs[0]+"/edited", []byte("x"), 0o600), os.Mkdir(dirs[2]+"/new", 0o700)); err != nil {
		t.Fatal(err)
	}

	for range 2 {
		if got, known := watch.Changed(); !known || !slices.Equal(got, []string{dirs[0], dirs[2]}) {
			t.Errorf("got %q, %v", got, known)
		}
	}
}
