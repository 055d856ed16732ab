// Package store is the database that Patchbay's processes share: the call
// record, pages, approvals and pins. Each of those has its queries in its own
// package, written with ? placeholders and in SQL that PostgreSQL also takes.
// Times are stored as Unix microseconds.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
)

// A Store opens its database at first use. It is safe for concurrent use.
type Store struct {
	file string

	mu         sync.Mutex
	db         *sql.DB
	closed     bool
	statements sync.Map // query → *sql.Stmt
}

// At returns the store in the given SQLite file.
func At(file string) *Store { return &Store{file: file} }

// open tries afresh after a failure, so that service resumes when the cause is gone.
func (s *Store) open(ctx context.Context) (*sql.DB, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, errors.New("the store is closed")
	}
	if s.db == nil {
		db, err := openSQLite(context.WithoutCancel(ctx), s.file)
		if err != nil {
			return nil, s.explain(err)
		}
		s.db = db
	}
	return s.db, nil
}

// Ping opens the store, and reports whether it can be used.
func (s *Store) Ping(ctx context.Context) error {
	db, err := s.open(ctx)
	if err != nil {
		return err
	}
	return s.explain(db.PingContext(ctx))
}

// Close closes the database, if it was opened.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed = true; s.db == nil {
		return nil
	}
	return s.db.Close()
}

// statement prepares a query once. Queries must therefore come from a bounded set.
func (s *Store) statement(ctx context.Context, query string) (*sql.Stmt, error) {
	if stmt, ok := s.statements.Load(query); ok {
		return stmt.(*sql.Stmt), nil
	}
	db, err := s.open(ctx)
	if err != nil {
		return nil, err
	}
	stmt, err := db.PrepareContext(ctx, query)
	if err != nil {
		return nil, s.explain(err)
	}
	kept, raced := s.statements.LoadOrStore(query, stmt)
	if raced {
		_ = stmt.Close()
	}
	return kept.(*sql.Stmt), nil
}

type txKey struct{}

// bound returns the statement for a query, inside ctx's transaction if it has one.
func (s *Store) bound(ctx context.Context, query string) (*sql.Stmt, error) {
	stmt, err := s.statement(ctx, query)
	if tx, ok := ctx.Value(txKey{}).(*sql.Tx); ok && err == nil {
		stmt = tx.StmtContext(ctx, stmt)
	}
	return stmt, err
}

// Atomically runs f in a transaction, which covers the queries that use f's context.
func (s *Store) Atomically(ctx context.Context, f func(context.Context) error) error {
	db, err := s.open(ctx)
	if err != nil {
		return err
	}
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return s.explain(err)
	}
	defer tx.Rollback() //nolint:errcheck // After a commit there is nothing to undo.
	if err := f(context.WithValue(ctx, txKey{}, tx)); err != nil {
		return err
	}
	return s.explain(tx.Commit())
}

// Exec runs a statement, and returns how many rows it changed.
func (s *Store) Exec(ctx context.Context, query string, args ...any) (int64, error) {
	stmt, err := s.bound(ctx, query)
	if err != nil {
		return 0, err
	}
	result, err := stmt.ExecContext(ctx, args...)
	if err != nil {
		return 0, s.explain(err)
	}
	return result.RowsAffected()
}

// Each runs a query, and calls each with every row.
func (s *Store) Each(ctx context.Context, each func(*sql.Rows) error, query string, args ...any) error {
	stmt, err := s.bound(ctx, query)
	if err != nil {
		return err
	}
	rows, err := stmt.QueryContext(ctx, args...)
	if err != nil {
		return s.explain(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := each(rows); err != nil {
			return err
		}
	}
	return s.explain(rows.Err())
}

// All runs a query and returns its rows. fields says where a row's columns go.
func All[T any](ctx context.Context, s *Store, fields func(*T) []any, query string, args ...any) ([]T, error) {
	all := []T{}
	err := s.Each(ctx, func(rows *sql.Rows) error {
		all = append(all, *new(T))
		return rows.Scan(fields(&all[len(all)-1])...)
	}, query, args...)
	return all, err
}

// Column is [All] for a query of one column.
func Column[T any](ctx context.Context, s *Store, query string, args ...any) ([]T, error) {
	return All(ctx, s, func(value *T) []any { return []any{value} }, query, args...)
}

func (s *Store) explain(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("the store %s cannot be used: %w. %s", s.file, err, remedy(err))
}
