package sql

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"

	gomysql "github.com/go-sql-driver/mysql"
)

func (s *mysqlSession) run(ctx context.Context, st statement, out sink) (changed int64, err error) {
	if st.mode == writing {
		changed, err = s.write(ctx, st, out)
	} else {
		err = s.read(ctx, st, out)
	}
	if err != nil && ctx.Err() != nil {
		s.kill()
	}
	return changed, explainMySQL(err, st.mode)
}

// newXID names an XA transaction. An ordinary one is ended by COMMIT, DDL and
// much else. Inside an XA transaction those fail, and only its name can end it.
func newXID() string { return "'" + rand.Text() + "'" }

func (s *mysqlSession) read(ctx context.Context, st statement, out sink) error {
	stmt, err := s.beginReading(ctx, st)
	if errors.Is(err, gomysql.ErrInvalidConn) || errors.Is(err, driver.ErrBadConn) || mysqlNumber(err) == mysqlIdleTooLong {
		return errStale
	} else if err != nil {
		return err
	}
	defer stmt.Close()
	hasRows, err := s.stream(ctx, stmt, st, out)
	if err == nil && !hasRows {
		return errors.New("The statement is not a query, and no setting or variable lasts until the next call. Put all that is needed in one SELECT.")
	}
	return err
}

func (s *mysqlSession) beginReading(ctx context.Context, st statement) (*sql.Stmt, error) {
	if st.mode == reading {
		s.spent = true
		if err := s.restrict(ctx); err != nil {
			return nil, err
		}
		if err := s.exec(ctx, "XA START "+newXID()); err != nil {
			return nil, err
		}
	}
	return s.conn.PrepareContext(ctx, st.sql)
}

func (s *mysqlSession) write(ctx context.Context, st statement, out sink) (changed int64, err error) {
	stmt, err := s.conn.PrepareContext(ctx, st.sql)
	switch number := mysqlNumber(err); {
	case number == mysqlSyntax && len(st.params) == 0: // as it is for several statements
		xid := newXID()
		return s.script(ctx, "XA START "+xid, st.sql, "XA END "+xid+"; XA COMMIT "+xid+" ONE PHASE")
	case number == mysqlNotPreparable && len(st.params) == 0:
		return s.script(ctx, "BEGIN", st.sql, "COMMIT")
	case err != nil:
		return 0, err
	}
	defer stmt.Close()
	if err := s.exec(ctx, "BEGIN"); err != nil {
		return 0, err
	}
	if _, err := s.stream(ctx, stmt, st, out); err != nil {
		return 0, err
	}
	if err := s.conn.QueryRowContext(ctx, "SELECT ROW_COUNT()").Scan(&changed); err != nil {
		return 0, err
	}
	return changed, s.exec(ctx, "COMMIT")
}

// script runs statements that cannot be prepared, between begin and commit.
func (s *mysqlSession) script(ctx context.Context, begin, statements, commit string) (changed int64, err error) {
	if err := s.exec(ctx, begin); err != nil {
		return 0, err
	}
	err = s.conn.Raw(func(conn any) error { // only the driver's own result counts each statement
		result, err := conn.(driver.ExecerContext).ExecContext(ctx, statements, nil)
		if err != nil {
			return err
		}
		for _, n := range result.(gomysql.Result).AllRowsAffected() {
			changed += n
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return changed, s.exec(ctx, commit)
}

// stream runs a prepared statement, and reports whether it has a result.
func (s *mysqlSession) stream(ctx context.Context, stmt *sql.Stmt, st statement, out sink) (bool, error) {
	params := make([]any, len(st.params))
	for i, param := range st.params {
		params[i] = mysqlParam(param)
	}
	rows, err := stmt.QueryContext(ctx, params...)
	if err != nil {
		var want, got int
		if n, _ := fmt.Sscanf(err.Error(), "sql: expected %d arguments, got %d", &want, &got); n == 2 {
			return false, wrongParams(want, got)
		}
		return false, err
	}
	defer rows.Close()
	types, err := rows.ColumnTypes()
	if err != nil || len(types) == 0 {
		return false, err
	}
	columns, cells, targets := make([]string, len(types)), make([][]byte, len(types)), make([]any, len(types))
	for i, t := range types {
		columns[i], targets[i] = t.Name(), &mysqlCell{text: &cells[i], binary: isBinary(t.DatabaseTypeName()), buffer: []byte{}}
	}
	out.start(columns)
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return false, err
		}
		if !out.add(cells) && st.mode != writing {
			s.kill() // or closing the rows would read them all
			return true, nil
		}
	}
	return true, cmp.Or(rows.Err(), rows.Close())
}
