package sqlite

import (
	"context"
	"errors"
	"fmt"

	"github.com/uptrace/bun"

	"mirror/ports"
)

// Diagnose checks every page of the database, and that it can be written. It creates none.
func (d *database) Diagnose(ctx context.Context) ports.Finding {
	finding := ports.Finding{Topic: "Database", Text: d.path}
	err := d.read(ctx, func(ctx context.Context, db *bun.DB) error {
		var verdict string
		if err := db.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict); err != nil {
			return err
		}
		if verdict != "ok" {
			return fmt.Errorf("%w: %s", errDamaged, verdict)
		}
		tx, err := db.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }()
		_, err = tx.ExecContext(ctx, "PRAGMA application_id = ?", d.schema.applicationID)
		return err
	})
	switch {
	case d.path == "":
		finding.Text = d.schema.name + " is not stored"
	case errors.Is(err, ports.ErrNotFound):
		finding.Text += " is not made yet"
	case errors.Is(err, ports.ErrBusy):
		finding.Level, finding.Text, finding.Fix = ports.Warning, err.Error(), "End the program that holds it"
	case err != nil && ctx.Err() != nil:
		finding.Level, finding.Text = ports.Warning, d.path+" was too large to check in time"
	case err != nil:
		finding.Level, finding.Text = ports.Error, err.Error()
	}
	return finding
}
