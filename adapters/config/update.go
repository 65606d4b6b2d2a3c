package config

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"time"

	"github.com/gofrs/flock"

	"mirror/domain/setting"
)

const lockTimeout = 10 * time.Second

// Update implements ports.Config.
func (f *Files) Update(ctx context.Context, scope setting.Scope, dir string, edit func(setting.Values)) error {
	path := f.path(scope, dir)
	unlock, err := f.lock(ctx)
	if err != nil {
		return fmt.Errorf("cannot save %s: %w", path, err)
	}
	defer unlock()
	var written map[string]json.RawMessage
	var before, values setting.Values
	if err := f.decode(path, &written, &before, &values); err != nil {
		return err
	}
	if values == nil {
		before, values = setting.Values{}, setting.Values{}
	}
	if edit(values); reflect.DeepEqual(before, values) {
		return nil
	}
	for key, value := range values {
		if text, ok := written[key]; ok && reflect.DeepEqual(value, before[key]) {
			values[key] = text // keeps the order of its keys and the digits of its numbers
		}
	}
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(values); err != nil {
		return err
	}
	perm := fs.FileMode(0o600)
	if scope == setting.Project {
		perm = 0o644
	}
	if err := f.files.Write(path, data.Bytes(), perm); err != nil {
		return fmt.Errorf("cannot save the settings: %w. %s", err, diskAdvice)
	}
	return nil
}

const diskAdvice = "Check that the folder is writable and that the disk has room"

// lock waits for other writers. It tries once even if ctx has ended, so that a
// choice made just before quitting is kept.
func (f *Files) lock(ctx context.Context) (unlock func(), err error) {
	lock := flock.New(filepath.Join(f.home, "config.lock"))
	locked := false
	if err = os.MkdirAll(f.home, 0o700); err == nil {
		locked, err = lock.TryLock()
	}
	if err != nil {
		return nil, fmt.Errorf("%w. %s", err, diskAdvice)
	}
	if !locked {
		ctx, cancel := context.WithTimeout(ctx, lockTimeout)
		defer cancel()
		if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
			return nil, fmt.Errorf("another program holds %s. Try again once it has ended", lock.Path())
		} else if err != nil {
			return nil, err
		}
	}
	return func() { _ = lock.Unlock() }, nil
}
