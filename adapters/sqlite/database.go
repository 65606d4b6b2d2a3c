// Package sqlite stores conversations in state.db, prompts and preferences in cli.db,
// and snapshots of files in a database of their own.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/sqlitedialect"
	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"mirror/ports"
)

// busyTimeout is how long one call waits for another program's lock.
const busyTimeout = time.Second

// database is one file, opened at its first use.
type database struct {
	// path is empty for a database that goes when it is closed, or when the process ends.
	path   string
	schema schema
	// override tells the user how to choose another file.
	override string

	mu sync.Mutex
	db *bun.DB
}

// read is like write, but does not create the file: it is then ErrNotFound.
func (d *database) read(ctx context.Context, query func(context.Context, *bun.DB) error) error {
	if _, err := os.Stat(d.path); errors.Is(err, fs.ErrNotExist) && d.path != "" {
		return ports.ErrNotFound
	}
	ctx = d.protect(ctx)
	db, err := d.open(ctx)
	if err == nil {
		err = query(ctx, db)
	}
	return d.explain(err)
}

// write runs change in one transaction.
func (d *database) write(ctx context.Context, change func(context.Context, bun.Tx) error) error {
	ctx = d.protect(ctx)
	db, err := d.open(ctx)
	if err == nil {
		defer d.queue(ctx)()
		err = db.RunInTx(ctx, nil, change)
	}
	return d.explain(err)
}

// protect keeps a throw-away database from being lost with an interrupted connection.
func (d *database) protect(ctx context.Context) context.Context {
	if d.path == "" {
		return context.WithoutCancel(ctx)
	}
	return ctx
}

// shrink gives the room of deleted rows back. Where others keep it from that, later rows reuse the room.
func (d *database) shrink(ctx context.Context) {
	_ = d.read(ctx, func(ctx context.Context, db *bun.DB) error {
		_, err := db.ExecContext(ctx, "VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
		return err
	})
}

func (d *database) open(ctx context.Context) (*bun.DB, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.db != nil {
		return d.db, nil
	}
	if err := createPrivate(d.path); err != nil {
		return nil, err
	}
	// With WAL and NORMAL a commit survives the process at once, and a power cut
	// can cost the last commits but not the database. The page cache is small,
	// since history is appended and read once, and the system caches the file.
	options := fmt.Sprintf("_txlock=immediate&_pragma=busy_timeout(%d)&_pragma=synchronous(NORMAL)&_pragma=cache_size(-256)", busyTimeout.Milliseconds())
	address := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(d.path), RawQuery: options}
	connection, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	connection.SetMaxOpenConns(1)
	db := bun.NewDB(connection, sqlitedialect.New())
	if err := d.schema.apply(ctx, db, d.queue); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	d.db = db
	return db, nil
}

// createPrivate makes a missing database as 0600, which SQLite's side files then copy.
func createPrivate(path string) error {
	if path == "" {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

func (d *database) close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.db != nil {
		_ = d.db.Close() // all is committed; closing only tidies the log
	}
}

func errorCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff
	}
	return codes.SQLITE_OK
}

// explain gives an error the file's name and the next step.
func (d *database) explain(err error) error {
	next := "Check that its folder is writable and that the disk has room"
	switch code := errorCode(err); {
	case err == nil, errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, sql.ErrNoRows):
		return ports.ErrNotFound
	case code == codes.SQLITE_BUSY, code == codes.SQLITE_LOCKED:
		return fmt.Errorf("%s: %w", d.path, ports.ErrBusy)
	case code == codes.SQLITE_FULL:
		next = "Free some space on that disk"
	case code == codes.SQLITE_NOTADB, code == codes.SQLITE_CORRUPT, errors.Is(err, errForeign), errors.Is(err, errDamaged):
		next = "mirror has left it as it is. Move it away"
	case errors.Is(err, errNewer):
		next = "mirror has left it as it is. Upgrade mirror"
	}
	return fmt.Errorf("%s: %w. %s, or choose another file with %s", d.path, err, next, d.override)
}
