package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"github.com/uptrace/bun"

	"mirror/domain/conversation"
	"mirror/ports"
)

// Conversations implements ports.Conversations on state.db.
type Conversations struct{ database }

// NewConversations opens nothing yet. The function closes the database.
func NewConversations(paths ports.Paths) (*Conversations, func()) {
	c := &Conversations{database{path: paths.StateDB, schema: schema{"state", 0x4d725374}, override: "--database or MIRROR_STATE_DB"}}
	return c, c.close
}

type conversationRow struct {
	bun.BaseModel `bun:"table:conversations"`

	ID               string `bun:",pk"`
	Dir, Title       string
	Head             int64
	Created, Updated int64
}

type entryRow struct {
	bun.BaseModel `bun:"table:entries"`

	ID     int64 `bun:",pk,autoincrement"`
	Parent int64 `bun:",nullzero"`
	Body   string
}

// Claim implements ports.Conversations. The lock files stay: removing one could
// let two processes lock different files of the same name.
func (c *Conversations) Claim(id string) (func(), error) {
	dir := c.path + "-locks"
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, c.explain(err)
	}
	lock := flock.New(filepath.Join(dir, url.PathEscape(id)))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, c.explain(err)
	}
	if !locked {
		return nil, ports.ErrInUse
	}
	return func() { _ = lock.Unlock() }, nil
}

// Append implements ports.Conversations.
func (c *Conversations) Append(ctx context.Context, to conversation.Conversation, entries []conversation.Entry) ([]conversation.Entry, error) {
	stored := slices.Clone(entries)
	row := conversationRow{ID: to.ID, Dir: to.Dir, Title: to.Title, Created: to.Created.UnixNano(), Updated: to.Updated.UnixNano()}
	err := c.write(ctx, func(ctx context.Context, tx bun.Tx) error {
		err := tx.NewSelect().Model(&row).Column("head").WherePK().Scan(ctx)
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		for i, entry := range entries {
			body, err := encodeEntry(entry)
			if err != nil {
				return err
			}
			added := entryRow{Parent: row.Head, Body: body}
			if _, err := tx.NewInsert().Model(&added).Returning("id").Exec(ctx); err != nil {
				return err
			}
			stored[i].ID, row.Head = added.ID, added.ID
		}
		_, err = tx.NewInsert().Model(&row).On("CONFLICT (id) DO UPDATE").
			Set("head = excluded.head, dir = excluded.dir, title = excluded.title, updated = excluded.updated").Exec(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	return stored, nil
}

// Load implements ports.Conversations.
func (c *Conversations) Load(ctx context.Context, id string) (conversation.Conversation, []conversation.Entry, error) {
	row := conversationRow{ID: id}
	var entries []conversation.Entry
	err := c.read(ctx, func(db *bun.DB) (err error) {
		if err = db.NewSelect().Model(&row).WherePK().Scan(ctx); err == nil {
			entries, err = readChain(ctx, db, row.Head)
		}
		return err
	})
	if err != nil {
		return conversation.Conversation{}, nil, err
	}
	return conversation.Conversation{
		ID: id, Dir: row.Dir, Title: row.Title, Created: time.Unix(0, row.Created), Updated: time.Unix(0, row.Updated),
	}, entries, nil
}

// readChain returns head and its ancestors, oldest first.
func readChain(ctx context.Context, db *bun.DB, head int64) ([]conversation.Entry, error) {
	rows, err := db.QueryContext(ctx, `
		WITH RECURSIVE chain (id) AS (
			SELECT ? UNION ALL SELECT parent FROM entries JOIN chain USING (id) WHERE parent < id
		)
		SELECT id, body FROM chain LEFT JOIN entries USING (id)`, head)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	var entries []conversation.Entry
	for rows.Next() {
		var id int64
		var body sql.RawBytes
		if err := rows.Scan(&id, &body); err != nil {
			return nil, err
		}
		entries = append(entries, decodeEntry(id, body))
	}
	slices.SortFunc(entries, func(a, b conversation.Entry) int { return int(a.ID - b.ID) })
	return entries, rows.Err()
}

// Latest implements ports.Conversations.
func (c *Conversations) Latest(ctx context.Context, dir string) (id string, err error) {
	err = c.read(ctx, func(db *bun.DB) error {
		return db.NewSelect().Table("conversations").Column("id").Where("dir = ?", dir).
			Order("updated DESC", "head DESC").Limit(1).Scan(ctx, &id)
	})
	return id, err
}
