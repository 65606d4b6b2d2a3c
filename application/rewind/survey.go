package rewind

import (
	"context"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"mirror/application/search"
	"mirror/domain/approval"
	"mirror/domain/undo"
)

// maxEntries bounds the listing of a folder that no scan has seen.
const maxEntries = 300_000

// survey is the first half of a scan: it finds what has changed by stamps alone.
type survey struct {
	*Recorder
	ctx     context.Context
	root    string
	started int64
	helpers chan struct{}
	running sync.WaitGroup
	entries atomic.Int64
	// stirred, if set, has the only known folders that are worth entering.
	stirred map[string]bool
}

// folder is a surveyed folder.
type folder struct {
	path string
	// entry is its own, and before is what the last scan found.
	entry, before undo.Entry
	// entries are known itself for as long as nothing differs.
	entries, known []undo.Entry
	differs        bool
	// unread and children are by index in entries.
	unread   []int
	children map[int]*folder
}

func (f *folder) set(i int, entry undo.Entry) {
	if f.entries[i] == entry {
		return
	}
	if !f.differs {
		f.entries, f.differs = slices.Clone(f.entries), true
	}
	f.entries[i] = entry
}

// visit stamps a folder's entries. listed, if set, has the names in it and below it.
func (s *survey) visit(f *folder, listed map[string][]string) {
	f.entry.State = undo.State{Kind: undo.Folder, Perm: f.entry.Stamp.Perm}
	unchanged := f.before.Matches(f.entry.Stamp)
	if f.before.State.Omitted == omitHuge && unchanged {
		f.entry.State.Omitted = omitHuge
	}
	if approval.Within(f.path, s.Launch.Paths.Home) {
		f.entry.State.Omitted = omitHome
	}
	if f.entry.State.Omitted != "" || s.ctx.Err() != nil {
		return
	}
	var err error
	if f.known, err = s.listing(s.ctx, f.before.Listing); err != nil {
		f.known, f.before = nil, undo.Entry{}
	}
	var names []string
	switch {
	case listed != nil:
		names = listed[f.path]
	case f.before.Listing == "":
		listed = s.list(f, true)
		names = listed[f.path]
	case unchanged:
		names = make([]string, len(f.known))
		for i := range f.known {
			names[i] = f.known[i].Name
		}
	default:
		names = s.list(f, false)[f.path]
	}
	stamps := s.Tree.Stamps(f.path, names)
	if listed == nil && rulesChanged(f.known, names, stamps) {
		listed = s.list(f, true)
		names = listed[f.path]
		stamps = s.Tree.Stamps(f.path, names)
	}
	if f.entry.State.Omitted == "" {
		s.entries.Add(int64(len(names)))
		s.compare(f, names, stamps, listed)
	}
}

// compare keeps the entries whose stamps vouch for them, and descends into folders.
func (s *survey) compare(f *folder, names []string, stamps []undo.Stamp, listed map[string][]string) {
	f.entries = f.known
	if f.before.Listing == "" || !slices.EqualFunc(f.known, names, func(e undo.Entry, name string) bool { return e.Name == name }) {
		f.entries, f.differs = make([]undo.Entry, len(names)), true
		for i, name := range names {
			f.entries[i] = find(f.known, name)
		}
	}
	for i, stamp := range stamps {
		if stamp.Kind != undo.Folder && f.entries[i].Matches(stamp) && f.entries[i].Name != "" {
			continue
		}
		entry := undo.Entry{Name: names[i], Stamp: stamp, Racy: stamp.Racy(s.started)}
		if stamp.Kind != undo.Folder {
			f.set(i, entry)
			f.unread = append(f.unread, i)
			continue
		}
		child := &folder{path: filepath.Join(f.path, names[i]), entry: entry, before: f.entries[i]}
		if s.stirred != nil && !s.stirred[child.path] && child.before.Stamp == stamp {
			continue
		}
		if f.children == nil {
			f.children = map[int]*folder{}
		}
		f.children[i] = child
		select {
		case s.helpers <- struct{}{}:
			s.running.Go(func() { s.visit(child, listed); <-s.helpers })
		default:
			s.visit(child, listed)
		}
	}
}

// list returns the names that are not ignored, by folder, or omits f.
func (s *survey) list(f *folder, deep bool) map[string][]string {
	var mu sync.Mutex
	listed, count := map[string][]string{}, 0
	_, err := s.Finder.Walk(s.ctx, search.Scope{Root: f.path, Top: s.root, Keep: func(relative string, entry fs.DirEntry) bool {
		path := filepath.Join(f.path, relative)
		if s.isOwn(path) {
			return false
		}
		mu.Lock()
		defer mu.Unlock()
		if count++; count > maxEntries {
			return false
		}
		dir := filepath.Dir(path)
		listed[dir] = append(listed[dir], entry.Name())
		return deep && entry.IsDir()
	}})
	if count > maxEntries {
		f.entry.State.Omitted = omitHuge
	} else if err != nil {
		f.entry.State.Omitted = omitUnreadable
	}
	return listed
}

// isOwn reports whether mirror keeps its data at path, which undo must never turn back.
func (s *survey) isOwn(path string) bool {
	paths := s.Launch.Paths
	return path == paths.Mirror || slices.ContainsFunc([]string{paths.StateDB, paths.CLIDB}, func(database string) bool {
		return strings.HasPrefix(path, database) && (path == database || path[len(database)] == '-')
	})
}

// rulesChanged reports whether a folder's ignore files have changed.
func rulesChanged(known []undo.Entry, names []string, stamps []undo.Stamp) bool {
	for _, name := range []string{".gitignore", ".ignore"} {
		var stamp undo.Stamp
		if at, found := slices.BinarySearch(names, name); found {
			stamp = stamps[at]
		}
		if find(known, name).Stamp != stamp {
			return true
		}
	}
	return false
}

func find(entries []undo.Entry, name string) undo.Entry {
	if at, found := slices.BinarySearchFunc(entries, name, func(e undo.Entry, name string) int { return strings.Compare(e.Name, name) }); found {
		return entries[at]
	}
	return undo.Entry{}
}

func (r *Recorder) survey(ctx context.Context, root string, top *folder, stirred map[string]bool) (entries int) {
	s := &survey{Recorder: r, ctx: ctx, root: root, stirred: stirred, started: r.Tree.Now(), helpers: make(chan struct{}, 2*min(runtime.GOMAXPROCS(0), 8))}
	s.visit(top, nil)
	s.running.Wait()
	return int(s.entries.Load())
}
