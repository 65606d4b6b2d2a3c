package sqlite

import (
	"context"
	"errors"
	"strings"
	"time"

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

// Search implements ports.Prompts. Each of its two queries stops at the limit,
// which one query with a computed order could not.
func (h *Habits) Search(ctx context.Context, dir, query string, limit int) ([]string, error) {
	pattern := "%" + strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace(query) + "%"
	var found []string
	err := h.read(ctx, func(ctx context.Context, db *bun.DB) error {
		for _, where := range []string{"dir = ?", "dir != ?"} {
			if len(found) >= limit {
				break
			}
			var texts []string
			err := db.NewSelect().Table("prompts").Column("text").Where(where, dir).Where(`text LIKE ? ESCAPE '\'`, pattern).
				Order("id DESC").Limit(int64(limit-len(found))).Scan(ctx, &texts)
			if err != nil {
				return err
			}
			found = append(found, texts...)
		}
		return nil
	})
	return found, ignoreMissing(err)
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
