package sqlite

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/uptrace/bun"

	"mirror/domain/memory"
	"mirror/ports"
)

// Memories implements ports.Memories on memory.sqlite3.
type Memories struct{ database }

// NewMemories opens nothing yet. The function closes the database.
func NewMemories(paths ports.Paths, env ports.Env) (*Memories, func()) {
	const override = "MIRROR_MEMORY_DB"
	path := cmp.Or(env.Get(override), filepath.Join(paths.Mirror, "memory", "memory.sqlite3"))
	m := &Memories{database{path: path, schema: schema{"memory", 0x4d724d65}, override: override}}
	return m, m.close
}

type memoryRow struct {
	bun.BaseModel `bun:"table:memories"`

	ID               int64 `bun:",pk,autoincrement"`
	Repository, Name string
	Pinned           bool
	Data             string
}

// selectMemories returns the rows' memories, the last saved first, and their IDs.
func selectMemories(ctx context.Context, query *bun.SelectQuery) ([]memory.Memory, []int64, error) {
	var ids []int64
	var texts []string
	if err := query.Table("memories").Column("id", "data").OrderExpr("+id DESC").Scan(ctx, &ids, &texts); err != nil {
		return nil, nil, err
	}
	memories := make([]memory.Memory, len(texts))
	for i, text := range texts {
		if err := json.Unmarshal([]byte(text), &memories[i]); err != nil {
			return nil, nil, err
		}
	}
	return memories, ids, nil
}

// Get implements ports.Memories.
func (m *Memories) Get(ctx context.Context, ref memory.Ref) (memory.Memory, error) {
	var found []memory.Memory
	err := m.read(ctx, func(ctx context.Context, db *bun.DB) (err error) {
		found, _, err = selectMemories(ctx, db.NewSelect().Where("repository = ? AND name = ?", ref.Repository, ref.Name))
		return err
	})
	if len(found) == 0 {
		return memory.Memory{}, cmp.Or(err, ports.ErrNotFound)
	}
	return found[0], nil
}

// List implements ports.Memories.
func (m *Memories) List(ctx context.Context, repository string, pinned bool) (found []memory.Memory, err error) {
	err = m.read(ctx, func(ctx context.Context, db *bun.DB) (err error) {
		query := db.NewSelect().Where("repository IN ('', ?)", repository)
		if pinned {
			query.Where("pinned")
		}
		found, _, err = selectMemories(ctx, query)
		return err
	})
	return found, ignoreMissing(err)
}

// mark is what the indexed terms of a repository start with.
func mark(repository string) string {
	if repository == "" {
		return "g"
	}
	return "r" + memory.Digest(repository)
}

// Find implements ports.Memories. It reads a bounded number of entries for each
// term, where FTS5's own ranking would read all of them.
func (m *Memories) Find(ctx context.Context, repository string, terms []string, limit int) (memory.Matches, error) {
	matches, own := memory.Matches{Holders: map[string]int{}}, mark(repository)
	err := m.read(ctx, func(ctx context.Context, db *bun.DB) error {
		lookup, err := db.PrepareContext(ctx, "SELECT json_group_array(rowid) FROM (SELECT rowid FROM terms(?) ORDER BY rowid DESC LIMIT ?)")
		if err != nil {
			return err
		}
		defer lookup.Close()
		holders := make([][]int64, len(terms))
		for i, term := range terms {
			var list []byte
			quoted := strings.ReplaceAll(term, `"`, `""`)
			if err := lookup.QueryRow(`"`+mark("")+quoted+`" OR "`+own+quoted+`"`, memory.Common).Scan(&list); err != nil {
				return err
			}
			if err := json.Unmarshal(list, &holders[i]); err != nil {
				return err
			}
			matches.Holders[term] = len(holders[i])
		}
		best := memory.Shortlist(holders, limit)
		if len(best) == 0 {
			return nil
		}
		found, ids, err := selectMemories(ctx, db.NewSelect().Where("id IN (?)", bun.List(best)))
		for _, id := range best {
			if at := slices.Index(ids, id); at >= 0 { // another mirror may have just removed it
				matches.Memories = append(matches.Memories, found[at])
			}
		}
		return err
	})
	return matches, ignoreMissing(err)
}

// Apply implements ports.Memories.
func (m *Memories) Apply(ctx context.Context, change ports.MemoryChange) error {
	return m.write(ctx, func(ctx context.Context, tx bun.Tx) error {
		// The text of a forgotten memory is overwritten, and not only unlinked.
		if _, err := tx.ExecContext(ctx, "PRAGMA secure_delete = ON"); err != nil {
			return err
		}
		remove := func(ref memory.Ref) error {
			_, err := tx.NewDelete().Table("memories").Where("repository = ? AND name = ?", ref.Repository, ref.Name).Exec(ctx)
			return err
		}
		for _, ref := range change.Remove {
			if err := remove(ref); err != nil {
				return err
			}
		}
		ids := make([]int64, len(change.Put))
		for i, saved := range change.Put {
			data, _ := json.Marshal(saved)
			row := &memoryRow{Repository: saved.Repository, Name: saved.Name, Pinned: saved.Pinned, Data: string(data)}
			if err := remove(saved.Ref); err != nil {
				return err
			}
			if _, err := tx.NewInsert().Model(row).Exec(ctx); err != nil {
				return err
			}
			ids[i] = row.ID
		}
		// Indexing comes last, as FTS5 writes out a segment whenever another statement comes between.
		for i, saved := range change.Put {
			prefix := " " + mark(saved.Repository)
			if _, err := tx.ExecContext(ctx, "INSERT INTO terms (rowid, words) VALUES (?, ?)", ids[i], prefix+strings.Join(saved.Terms(), prefix)); err != nil {
				return err
			}
		}
		for key, value := range change.Records {
			if _, err := tx.ExecContext(ctx, "REPLACE INTO records VALUES (?, ?)", key, value); err != nil {
				return err
			}
		}
		return nil
	})
}

// Record implements ports.Memories.
func (m *Memories) Record(ctx context.Context, key string) (value string, err error) {
	err = m.read(ctx, func(ctx context.Context, db *bun.DB) error {
		return db.NewSelect().Table("records").Column("value").Where("key = ?", key).Scan(ctx, &value)
	})
	return value, ignoreMissing(err)
}
