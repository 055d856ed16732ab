package store

import (
	"context"
	"database/sql"
)

type txKey struct{}

type transaction struct {
	*sql.Tx
	// own are the statements that the store had not prepared. To do that takes a
	// second connection, and all the others may be waiting for this transaction.
	own map[string]*sql.Stmt
}

// Atomically runs f in a transaction, which covers the queries that use f's
// context. They must not overlap. Inside a transaction, f becomes part of that.
func (s *Store) Atomically(ctx context.Context, f func(context.Context) error) error {
	if ctx.Value(txKey{}) != nil {
		return f(ctx)
	}
	ctx, cancel := s.engine.limit(ctx)
	defer cancel()
	db, err := s.open(ctx)
	if err != nil {
		return err
	}
	tx := &transaction{own: map[string]*sql.Stmt{}}
	if tx.Tx, err = db.BeginTx(ctx, nil); err != nil {
		return s.explain(err)
	}
	defer tx.Rollback() //nolint:errcheck // After a commit there is nothing to undo.
	if err := f(context.WithValue(ctx, txKey{}, tx)); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return s.explain(err)
	}
	for query := range tx.own {
		_, _ = s.statement(ctx, query) // for the next time, which will try again
	}
	return nil
}

// InTurn is [Store.Atomically] for work that must not overlap with any process's other work in turn.
func (s *Store) InTurn(ctx context.Context, f func(context.Context) error) error {
	return s.Atomically(ctx, func(ctx context.Context) error {
		if err := s.engine.takeTurn(ctx, ctx.Value(txKey{}).(*transaction).Tx); err != nil {
			return s.explain(err)
		}
		return f(ctx)
	})
}

// bound returns the statement for a query, inside ctx's transaction if it has one.
func (s *Store) bound(ctx context.Context, query string) (*sql.Stmt, error) {
	tx, ok := ctx.Value(txKey{}).(*transaction)
	if !ok {
		return s.statement(ctx, query)
	}
	if stmt, ok := s.statements.Load(query); ok {
		return tx.StmtContext(ctx, stmt.(*sql.Stmt)), nil
	}
	if tx.own[query] == nil {
		stmt, err := tx.PrepareContext(ctx, s.engine.translate(query))
		if err != nil {
			return nil, s.explain(err)
		}
		tx.own[query] = stmt
	}
	return tx.own[query], nil
}
