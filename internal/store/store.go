// Package store is the database that Patchbay's processes share, in a SQLite
// file or in PostgreSQL: the call record, pages, approvals, pins and tokens.
// Each of those has its queries in its own package, in SQL that both engines
// take, where every ? is a placeholder. Times are stored as Unix microseconds.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
)

// An engine is all that differs between the databases.
type engine interface {
	// String says where the store is, for people.
	fmt.Stringer
	open() (*sql.DB, error)
	translate(query string) string
	// bind makes a query's arguments fit, in place.
	bind(args []any)
	// limit bounds one use of the database.
	limit(context.Context) (context.Context, context.CancelFunc)
	// takeTurn waits until no other transaction has taken a turn.
	takeTurn(context.Context, *sql.Tx) error
	remedy(error) string
}

// A Store opens its database at first use. It is safe for concurrent use.
type Store struct {
	engine engine

	// lock guards db and closed. It is a channel so that a wait for it can be given up.
	lock       chan struct{}
	db         *sql.DB
	closed     bool
	statements sync.Map // query → *sql.Stmt
}

// At returns the store in the given SQLite file.
func At(file string) *Store { return &Store{engine: sqlite(file), lock: make(chan struct{}, 1)} }

// InPostgres returns the store in the database at a postgres:// URL.
func InPostgres(url string) *Store {
	return &Store{engine: postgres(url), lock: make(chan struct{}, 1)}
}

// open tries afresh after a failure, so that service resumes when the cause is gone.
func (s *Store) open(ctx context.Context) (*sql.DB, error) {
	select {
	case s.lock <- struct{}{}:
		defer func() { <-s.lock }()
	case <-ctx.Done():
		return nil, s.explain(ctx.Err())
	}
	if s.closed {
		return nil, errors.New("the store is closed")
	}
	if s.db == nil {
		db, err := s.engine.open()
		if err != nil {
			return nil, s.explain(err)
		}
		if err := migrate(ctx, db, s.engine); err != nil {
			return nil, s.explain(errors.Join(err, db.Close()))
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
	s.lock <- struct{}{}
	defer func() { <-s.lock }()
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
	stmt, err := db.PrepareContext(ctx, s.engine.translate(query))
	if err != nil {
		return nil, s.explain(err)
	}
	kept, raced := s.statements.LoadOrStore(query, stmt)
	if raced {
		_ = stmt.Close()
	}
	return kept.(*sql.Stmt), nil
}

// Exec runs a statement, and returns how many rows it changed.
func (s *Store) Exec(ctx context.Context, query string, args ...any) (int64, error) {
	ctx, cancel := s.engine.limit(ctx)
	defer cancel()
	s.engine.bind(args)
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
	ctx, cancel := s.engine.limit(ctx)
	defer cancel()
	s.engine.bind(args)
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
	remedy := s.engine.remedy(err)
	if errors.Is(err, errNewer) {
		remedy = "Upgrade Patchbay"
	}
	return fmt.Errorf("the store %s cannot be used: %w. %s", s.engine, err, remedy)
}
