package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
)

// migrations take the store from one format version to the next, in the order
// of their names. One that has been released is never changed.
//
//go:embed migrations/*.sql
var migrations embed.FS

var errNewer = errors.New("it was written by a newer Patchbay")

func migrate(ctx context.Context, db *sql.DB, e engine) error {
	steps, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	const current = `SELECT COALESCE(MAX(version), 0) FROM format`
	var version int
	if db.QueryRowContext(ctx, current).Scan(&version) == nil && version == len(steps) {
		return nil
	}
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // After a commit there is nothing to undo.
	if err := e.takeTurn(ctx, tx); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS format (version INTEGER NOT NULL)`); err != nil {
		return err
	}
	if err := tx.QueryRowContext(ctx, current).Scan(&version); err != nil {
		return err
	}
	if version > len(steps) {
		return fmt.Errorf("%w (format %d; this one knows up to %d)", errNewer, version, len(steps))
	}
	for i, step := range steps[version:] {
		script, _ := migrations.ReadFile(step)
		if _, err := tx.ExecContext(ctx, fmt.Sprintf("%s\nINSERT INTO format VALUES (%d)", e.translate(string(script)), version+i+1)); err != nil {
			return fmt.Errorf("%s: %w", step, err)
		}
	}
	return tx.Commit()
}
