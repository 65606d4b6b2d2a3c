package sqlite

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/uptrace/bun"
	codes "modernc.org/sqlite/lib"
)

// A released migration never changes: add the next number instead.
//
//go:embed migrations
var migrations embed.FS

var (
	errForeign = errors.New("this database belongs to another program")
	errDamaged = errors.New("damaged")
	errNewer   = errors.New("a newer mirror wrote this database")
)

// schema is a kind of database. Its version is the number of migrations applied.
type schema struct {
	name          string
	applicationID int
}

// apply brings the database up to date. One that is not ours to change stays untouched.
func (s schema) apply(ctx context.Context, db *bun.DB, queue func(context.Context) func()) error {
	steps, err := fs.Glob(migrations, "migrations/"+s.name+"/*.sql")
	if err != nil {
		return err
	}
	if version, err := s.version(ctx, db, len(steps)); errorCode(err) != codes.SQLITE_BUSY && (err != nil || version == len(steps)) {
		return err
	}
	defer queue(ctx)()
	if version, err := s.version(ctx, db, len(steps)); err != nil || version == len(steps) {
		return err // another mirror has come first
	}
	if err := enableWAL(ctx, db); err != nil {
		return err
	}
	return db.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		version, err := s.version(ctx, tx, len(steps)) // another process may have come first
		if err != nil {
			return err
		}
		for _, step := range steps[version:] {
			script, err := migrations.ReadFile(step)
			if err != nil {
				return err
			}
			if _, err := tx.Tx.ExecContext(ctx, string(script)); err != nil {
				return fmt.Errorf("%s: %w", step, err)
			}
		}
		_, err = tx.ExecContext(ctx, "PRAGMA application_id = ?; PRAGMA user_version = ?", s.applicationID, len(steps))
		return err
	})
}

func (s schema) version(ctx context.Context, db bun.IConn, latest int) (int, error) {
	var id, version, objects int
	row := db.QueryRowContext(ctx, "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version")
	switch err := row.Scan(&id, &version, &objects); {
	case err != nil:
		return 0, err
	case id != s.applicationID && (id != 0 || version != 0 || objects != 0), version < 0:
		return 0, errForeign
	case version > latest:
		return 0, errNewer
	}
	return version, nil
}

// enableWAL does its own waiting: SQLite's busy timeout does not cover two
// processes that switch a new database at the same moment.
func enableWAL(ctx context.Context, db *bun.DB) error {
	for deadline := time.Now().Add(busyTimeout); ; time.Sleep(5 * time.Millisecond) {
		_, err := db.ExecContext(ctx, "PRAGMA journal_mode = WAL")
		if errorCode(err) != codes.SQLITE_BUSY || time.Now().After(deadline) {
			return err
		}
	}
}
