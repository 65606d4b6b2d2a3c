package rewind

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"mirror/domain/undo"
)

// maxCopied bounds the bytes that one snapshot adds.
const maxCopied = 1 << 30

// snapshot is a scanned path.
type snapshot struct {
	undo.Entry
	entries  int
	finished int64
	// folders are the paths of those that were listed.
	folders []string
	// uncovered names the folders that were left out, with the reasons.
	uncovered []string
}

// snapshot stores path and all below it. It reads only the files whose stamps have
// changed since the last scan, and stores only the listings that have.
func (r *Recorder) snapshot(ctx context.Context, root, path string) (snapshot, error) {
	v := r.vault(ctx)
	top := &folder{path: path, entry: v.look(path, undo.Entry{})}
	if top.entry.State.Kind != undo.Folder {
		return snapshot{Entry: top.entry}, v.flush()
	}
	var err error
	if top.before, err = r.Snapshots.Latest(ctx, path); err != nil {
		return snapshot{}, err
	}
	taken := snapshot{entries: r.survey(ctx, root, top, nil)}
	top.trim()
	listings := map[string][]undo.Entry{}
	v.store(top, func(f *folder) {
		if omitted := f.entry.State.Omitted; omitted != "" {
			taken.uncovered = append(taken.uncovered, shown(root, f.path)+" ("+omitted+")")
		} else {
			listings[f.entry.Listing], taken.folders = f.entries, append(taken.folders, f.path)
		}
	})
	if err := cmp.Or(ctx.Err(), v.flush()); err != nil {
		return snapshot{}, err
	}
	slices.Sort(taken.uncovered)
	r.listings.Store(&listings)
	taken.finished = r.Tree.Now()
	if taken.Entry = top.entry; top.entry != top.before {
		err = r.Snapshots.SetLatest(ctx, path, top.entry)
	}
	return taken, err
}

// weight is the bytes that there are to copy in and below a folder.
func (f *folder) weight() (bytes int64) {
	for _, i := range f.unread {
		if size := f.entries[i].Stamp.Size; size <= maxFileSize {
			bytes += size
		}
	}
	for _, child := range f.children {
		bytes += child.weight()
	}
	return bytes
}

// trim leaves out the heaviest folders in f until the rest is within the limit.
func (f *folder) trim() {
	total := f.weight()
	if total <= maxCopied {
		return
	}
	weights := map[*folder]int64{f: total}
	for _, child := range f.children {
		weights[child] = child.weight()
	}
	children := slices.SortedFunc(maps.Values(f.children), func(a, b *folder) int { return cmp.Compare(weights[b], weights[a]) })
	for _, heaviest := range append(children, f) {
		if total > maxCopied {
			total -= weights[heaviest]
			heaviest.entry.State.Omitted = omitHuge
		}
	}
}

// store copies what a survey found unread, and gives each folder its Listing.
func (v *vault) store(f *folder, stored func(*folder)) {
	defer stored(f)
	if f.entry.State.Omitted != "" {
		return
	}
	for _, i := range f.unread {
		if v.err != nil || v.ctx.Err() != nil {
			return
		}
		entry := f.entries[i]
		v.read(filepath.Join(f.path, entry.Name), &entry)
		f.set(i, entry)
	}
	for i, child := range f.children {
		v.store(child, stored)
		f.set(i, child.entry)
	}
	if f.entry.Listing = f.before.Listing; f.differs {
		f.entry.Listing = v.putListing(f.entries)
	}
}

// differences calls found for each path at or below path that differs between two
// snapshots. A path that the later one lacks may merely be ignored by now, so it is looked at.
func (v *vault) differences(path string, before, after undo.Entry, found func(undo.Change)) error {
	if after.State.Kind == undo.Absent {
		after = v.look(path, before)
		after.Listing = ""
	}
	if before.State.Kind == undo.Folder && before.State.Omitted != "" && after.State.Kind == undo.Folder {
		return nil // what it held is unknown
	}
	if before.State != after.State {
		found(undo.Change{Path: path, Before: before, After: after})
	}
	if before.Listing == after.Listing {
		return nil
	}
	old, err := v.listing(v.ctx, before.Listing)
	if err != nil {
		return err
	}
	current, err := v.listing(v.ctx, after.Listing)
	if err != nil {
		return err
	}
	for _, entry := range old {
		if now := find(current, entry.Name); now.State != entry.State || now.Listing != entry.Listing {
			err = cmp.Or(err, v.differences(filepath.Join(path, entry.Name), entry, now, found))
		}
	}
	for _, entry := range current {
		if find(old, entry.Name).Name == "" {
			err = cmp.Or(err, v.differences(filepath.Join(path, entry.Name), undo.Entry{}, entry, found))
		}
	}
	return cmp.Or(err, v.ctx.Err())
}

// lookUp returns what a snapshot of root has at a path below it.
func (r *Recorder) lookUp(ctx context.Context, root string, top undo.Entry, path string) (undo.Entry, error) {
	for name := range strings.SplitSeq(strings.TrimPrefix(path, root+string(filepath.Separator)), string(filepath.Separator)) {
		entries, err := r.listing(ctx, top.Listing)
		if err != nil {
			return undo.Entry{}, err
		}
		top = find(entries, name)
	}
	return top, nil
}
