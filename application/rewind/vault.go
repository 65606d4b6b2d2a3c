package rewind

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/vmihailenco/msgpack/v5"

	"mirror/domain/undo"
	"mirror/ports"
)

const (
	maxFileSize = 16 << 20
	// A batch is stored once it is so large, so that no other mirror waits long for the store.
	batchBytes, batchFiles = 4 << 20, 2000
)

// Why no copy is kept.
const (
	omitSecret     = "it may hold secrets"
	omitLarge      = "it is over 16 MiB"
	omitUnreadable = "it cannot be read"
	omitHuge       = "it is too large"
	omitHome       = "it is or holds your home folder"
)

var errNoCopy = errors.New("its copy is missing or damaged")

// vault copies paths into the store. It is for one goroutine, and what it has
// copied is safe only after flush.
type vault struct {
	*Recorder
	ctx     context.Context
	pending map[string][]byte
	size    int
	err     error
}

func (r *Recorder) vault(ctx context.Context) *vault {
	return &vault{Recorder: r, ctx: ctx, pending: map[string][]byte{}}
}

func (v *vault) put(data []byte) string {
	sum := sha256.Sum256(data)
	hash := string(sum[:])
	v.pending[hash] = data
	if v.size += len(data); v.size > batchBytes || len(v.pending) > batchFiles {
		_ = v.flush() // the last flush reports it
	}
	return hash
}

func (v *vault) flush() error {
	if v.err == nil && len(v.pending) > 0 {
		v.err = v.Snapshots.Put(v.ctx, v.pending)
	}
	v.pending, v.size = map[string][]byte{}, 0
	return v.err
}

// save stores a journal after all that it refers to.
func (v *vault) save(journal *undo.Journal) error {
	if err := v.flush(); err != nil {
		return err
	}
	return v.Snapshots.Save(v.ctx, journal)
}

func (v *vault) get(hash string) ([]byte, error) {
	if data, found := v.pending[hash]; found || hash == "" {
		return data, nil
	}
	return v.content(v.ctx, hash)
}

// content never returns bytes other than those that were stored.
func (r *Recorder) content(ctx context.Context, hash string) ([]byte, error) {
	data, err := r.Snapshots.Get(ctx, hash)
	if sum := sha256.Sum256(data); errors.Is(err, ports.ErrNotFound) || err == nil && string(sum[:]) != hash {
		return nil, errNoCopy
	}
	return data, err
}

func (r *Recorder) stamp(path string) undo.Stamp {
	return r.Tree.Stamps(filepath.Dir(path), []string{filepath.Base(path)})[0]
}

// look returns a path as it is now, which is known if that still holds. Whatever
// lies behind a symlink is another path, so this one is then absent.
func (v *vault) look(path string, known undo.Entry) undo.Entry {
	now, dir := v.Tree.Now(), filepath.Dir(path)
	stamp := v.stamp(path)
	if stamp.Kind == undo.Absent {
		return undo.Entry{}
	}
	if resolved, err := v.Files.Resolve(dir); err == nil && resolved != dir {
		return undo.Entry{}
	}
	if known.Matches(stamp) {
		return known
	}
	entry := undo.Entry{Name: filepath.Base(path), Stamp: stamp, Racy: stamp.Racy(now)}
	v.read(path, &entry)
	return entry
}

// read gives a stamped entry its State.
func (v *vault) read(path string, entry *undo.Entry) {
	stamp := entry.Stamp
	entry.State = undo.State{Kind: stamp.Kind, Perm: stamp.Perm}
	var data []byte
	var err error
	omitted := omission(path, stamp)
	switch {
	case stamp.Kind == undo.Folder, stamp.Kind == undo.Absent:
		return
	case omitted != "":
	case stamp.Kind == undo.Link:
		var target string
		target, err = v.Tree.Readlink(path)
		data = []byte(target)
	default:
		data, err = v.Files.Read(path, maxFileSize)
	}
	if errors.Is(err, fs.ErrNotExist) {
		*entry = undo.Entry{Name: entry.Name}
		return
	} else if err != nil {
		omitted = omitUnreadable
	}
	if entry.State.Omitted = omitted; omitted != "" {
		entry.State.Hash = fmt.Sprint(stamp.Size, stamp.Modified, stamp.Inode)
		return
	}
	entry.State.Hash = v.put(data)
	// Content that came after the stamp must not pass for older.
	if later := v.stamp(path); later != stamp {
		entry.Stamp.Changed, entry.Racy = max(later.Changed, stamp.Changed), true
	}
}

func omission(path string, stamp undo.Stamp) string {
	switch {
	case stamp.Kind == undo.Other:
		return omitUnreadable
	case stamp.Kind != undo.File:
		return ""
	case undo.IsSecret(path):
		return omitSecret
	case stamp.Size > maxFileSize:
		return omitLarge
	}
	return ""
}

func (v *vault) putListing(entries []undo.Entry) string {
	var data bytes.Buffer
	encoder := msgpack.NewEncoder(&data)
	encoder.UseArrayEncodedStructs(true)
	encoder.UseCompactInts(true)
	if err := encoder.Encode(entries); err != nil {
		v.err = err
	}
	return v.put(data.Bytes())
}

// listing returns a folder's entries by name. They are shared: never change them.
func (r *Recorder) listing(ctx context.Context, hash string) (entries []undo.Entry, err error) {
	if cached, found := (*r.listings.Load())[hash]; found || hash == "" {
		return cached, nil
	}
	data, err := r.content(ctx, hash)
	if err == nil {
		err = msgpack.Unmarshal(data, &entries)
	}
	return entries, err
}
