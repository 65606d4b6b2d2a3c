package sqlite

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/uptrace/bun"

	"mirror/ports"
)

// Habits implements ports.Prompts and ports.Preferences on cli.db.
type Habits struct{ database }

// NewHabits opens nothing yet. The function closes the database.
func NewHabits(paths ports.Paths) (*Habits, func()) {
	h := &Habits{database{path: paths.CLIDB, schema: schema{"cli", 0x4d72436c}, override: "MIRROR_CLI_DB"}}
	return h, h.close
}

type promptRow struct {
	bun.BaseModel `bun:"table:prompts"`

	ID        int64 `bun:",pk,autoincrement"`
	Dir, Text string
	At        int64
}

type preferenceRow struct {
	bun.BaseModel `bun:"table:preferences"`

	Dir, Key string `bun:",pk"`
	Value    string
}

// Add implements ports.Prompts.
func (h *Habits) Add(ctx context.Context, dir, text string, at time.Time) error {
	return h.write(ctx, func(ctx context.Context, tx bun.Tx) error {
		if _, err := tx.NewDelete().Table("prompts").Where("dir = ? AND text = ?", dir, text).Exec(ctx); err != nil {
			return err
		}
		_, err := tx.NewInsert().Model(&promptRow{Dir: dir, Text: text, At: at.UnixNano()}).Exec(ctx)
		return err
	})
}

// Search implements ports.Prompts. Its queries stop at the limit, which one with a
// computed order could not, and between them pass over the table once.
func (h *Habits) Search(ctx context.Context, dir, query string, limit int) ([]string, error) {
	escape := strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace
	var here, elsewhere []string
	err := h.read(ctx, func(ctx context.Context, db *bun.DB) error {
		matches := func(columns ...string) *bun.SelectQuery {
			rows := db.NewSelect().Table("prompts").Column(columns...).Order("id DESC").Limit(int64(limit))
			for _, part := range []string{rareEnd(query), query} {
				rows = rows.Where(`text LIKE ? ESCAPE '\'`, "%"+escape(part)+"%")
			}
			return rows
		}
		var newest []promptRow
		if err := matches("id", "dir", "text").Scan(ctx, &newest); err != nil {
			return err
		}
		for _, row := range newest {
			if row.Dir == dir {
				here = append(here, row.Text)
			} else {
				elsewhere = append(elsewhere, row.Text)
			}
		}
		if len(newest) < limit || len(elsewhere) == 0 {
			return nil
		}
		var older []string
		err := matches("text").Where("dir = ? AND id < ?", dir, newest[limit-1].ID).Limit(int64(len(elsewhere))).Scan(ctx, &older)
		here = append(here, older...)
		return err
	})
	found := slices.Concat(here, elsewhere)
	return found[:min(limit, len(found))], ignoreMissing(err)
}

// rareEnd is the end of query from its least common character. LIKE tries a
// match at each copy of a pattern's first character, so it rules rows out faster with this.
func rareEnd(query string) string {
	const common, shortest = "vbywgpfmucdlhrsnioate ", 4
	end, best := query, len(common)
	for at, r := range query {
		if rank := strings.IndexRune(common, unicode.ToLower(r)); rank < best && len(query)-at >= shortest {
			end, best = query[at:], rank
		}
	}
	return end
}

// All implements ports.Preferences.
func (h *Habits) All(ctx context.Context, dir string) (map[string]string, error) {
	var rows []preferenceRow
	err := h.read(ctx, func(ctx context.Context, db *bun.DB) error {
		return db.NewSelect().Model(&rows).Where("dir = ?", dir).Scan(ctx)
	})
	values := map[string]string{}
	for _, row := range rows {
		values[row.Key] = row.Value
	}
	return values, ignoreMissing(err)
}

// Set implements ports.Preferences.
func (h *Habits) Set(ctx context.Context, dir, key, value string) error {
	row := &preferenceRow{Dir: dir, Key: key, Value: value}
	return h.write(ctx, func(ctx context.Context, tx bun.Tx) (err error) {
		if value == "" {
			_, err = tx.NewDelete().Model(row).WherePK().Exec(ctx)
		} else {
			_, err = tx.NewInsert().Model(row).On("CONFLICT DO UPDATE").Set("value = excluded.value").Exec(ctx)
		}
		return err
	})
}

func ignoreMissing(err error) error {
	if errors.Is(err, ports.ErrNotFound) {
		return nil
	}
	return err
}
