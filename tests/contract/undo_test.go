//go:build unix

package contract_test

import (
	"path/filepath"
	"testing"

	"mirror/adapters/fake"
	"mirror/adapters/files"
	"mirror/adapters/sqlite"
	"mirror/domain/undo"
	"mirror/ports"
)

func eachSnapshots(t *testing.T, test func(*testing.T, ports.Snapshots)) {
	t.Run("sqlite", func(t *testing.T) {
		store, stop := sqlite.NewSnapshots(ports.Launch{Paths: ports.Paths{Mirror: t.TempDir()}})
		defer stop()
		test(t, store)
	})
	t.Run("fake", func(t *testing.T) { test(t, fake.NewSnapshots()) })
}

func TestSnapshotsKeepContentsAndJournalsWhole(t *testing.T) {
	eachSnapshots(t, func(t *testing.T, store ports.Snapshots) {
		ctx, odd := t.Context(), "/p/\xff\n'?"
		_, err := store.Get(ctx, "h")
		failsWith(t, err, ports.ErrNotFound)
		entry := undo.Entry{Name: odd, Stamp: undo.Stamp{Kind: undo.File, Perm: 0o640, Inode: 1 << 63}, State: undo.State{Hash: "\x00\xfe"}}
		journals := []undo.Journal{
			{Root: odd, At: 1},
			{Root: odd, At: 2, Open: true, Seen: map[string]undo.Sighting{odd: {Entry: entry}}},
			{Root: "/q", At: 3},
		}

		failsWith(t, store.Put(ctx, map[string][]byte{"\x00\xfe": {0, 255}, "empty": {}}), nil)
		failsWith(t, store.SetLatest(ctx, odd, entry), nil)
		for i := range journals {
			failsWith(t, store.Save(ctx, &journals[i]), nil)
		}
		journals[1].Changes = []undo.Change{{Path: odd, Before: entry}}
		failsWith(t, store.Save(ctx, &journals[1]), nil)

		data, _ := store.Get(ctx, "\x00\xfe")
		same(t, data, []byte{0, 255})
		_, err = store.Get(ctx, "empty")
		failsWith(t, err, nil)
		latest, _ := store.Latest(ctx, odd)
		same(t, latest, entry)
		found, _ := store.Journals(ctx, odd, 2)
		same(t, found, journals[1:2])
		found, _ = store.Journals(ctx, "", 0)
		same(t, found, journals)
	})
}

func TestSnapshotsForgetOnlyWhatIsUnneededAndNotWhileHeld(t *testing.T) {
	eachSnapshots(t, func(t *testing.T, store ports.Snapshots) {
		ctx, journal := t.Context(), undo.Journal{Root: "/p"}
		failsWith(t, store.Put(ctx, map[string][]byte{"a": {1}, "b": {2}}), nil)
		failsWith(t, store.Save(ctx, &journal), nil)
		failsWith(t, store.SetLatest(ctx, "/p", undo.Entry{Name: "p"}), nil)
		needed := func() (map[string]bool, error) { return map[string]bool{"a": true}, nil }
		release, err := store.Hold()
		failsWith(t, err, nil)
		failsWith(t, store.Forget(ctx, []int64{journal.ID}, needed), ports.ErrInUse)
		release()

		failsWith(t, store.Forget(ctx, nil, needed), nil)
		left, _ := store.Journals(ctx, "", 0)
		same(t, left, []undo.Journal{journal})
		failsWith(t, store.Forget(ctx, []int64{journal.ID}, needed), nil)

		_, err = store.Get(ctx, "a")
		failsWith(t, err, nil)
		_, err = store.Get(ctx, "b")
		failsWith(t, err, ports.ErrNotFound)
		left, _ = store.Journals(ctx, "", 0)
		same(t, left, nil)
		latest, _ := store.Latest(ctx, "/p")
		same(t, latest, undo.Entry{})
	})
}

func TestATreePlacesAndStampsWithoutFollowingLinks(t *testing.T) {
	for name, tree := range map[string]ports.Tree{"disk": files.New(), "fake": fake.NewFiles()} {
		t.Run(name, func(t *testing.T) {
			dir, _ := filepath.EvalSymlinks(t.TempDir())
			file, folder, link := undo.State{Kind: undo.File, Perm: 0o751}, undo.State{Kind: undo.Folder, Perm: 0o700}, undo.State{Kind: undo.Link}
			failsWith(t, tree.Place(dir+"/d", folder, nil), nil)
			failsWith(t, tree.Place(dir+"/f", link, []byte("d")), nil)
			failsWith(t, tree.Place(dir+"/l", link, []byte("d")), nil)
			fence := tree.Fence()
			failsWith(t, tree.Place(dir+"/f", file, []byte("text")), nil)

			stamps := tree.Stamps(dir, []string{"d", "l", "f", "none"})

			var states []undo.State
			for _, stamp := range stamps {
				states = append(states, undo.State{Kind: stamp.Kind, Perm: stamp.Perm})
			}
			same(t, states, []undo.State{folder, link, file, {}})
			same(t, []bool{stamps[1].Changed < fence, stamps[2].Changed >= fence, stamps[2].Size == 4}, []bool{true, true, true})
			target, _ := tree.Readlink(dir + "/l")
			same(t, target, "d")
			same(t, tree.Stamps(dir+"/f", []string{"below"}), []undo.Stamp{{}})
			for _, refused := range []string{"/l/through", "/d"} {
				if tree.Place(dir+refused, file, nil) == nil {
					t.Errorf("placed a file at %s", refused)
				}
			}
		})
	}
}
