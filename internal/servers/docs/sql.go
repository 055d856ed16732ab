package docs

import (
	"context"
	"database/sql"
)

// A writer is a transaction that does nothing after its first error.
type writer struct {
	tx       *sql.Tx
	prepared map[string]*sql.Stmt
	err      error
}

// write commits what fill does, unless a statement fails or ctx ends.
func (x index) write(ctx context.Context, fill func(*writer)) error {
	tx, err := x.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	w := &writer{tx: tx, prepared: map[string]*sql.Stmt{}}
	if fill(w); w.err != nil {
		_ = tx.Rollback()
		return w.err
	}
	return tx.Commit()
}

// exec returns how many rows the statement changed, and the id of the last row inserted.
func (w *writer) exec(statement string, args ...any) (rows, id int64) {
	if w.err == nil && w.prepared[statement] == nil {
		w.prepared[statement], w.err = w.tx.Prepare(statement)
	}
	if w.err != nil {
		return 0, 0
	}
	result, err := w.prepared[statement].Exec(args...)
	if w.err = err; err == nil {
		rows, _ = result.RowsAffected()
		id, _ = result.LastInsertId()
	}
	return rows, id
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// into holds the variables that receive a row.
type into []any

// each calls use for every row of a query, after scanning the row.
func each(ctx context.Context, from querier, query string, args []any, row into, use func()) error {
	rows, err := from.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(row...); err != nil {
			return err
		}
		use()
	}
	return rows.Err()
}
