package sql

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	gomysql "github.com/go-sql-driver/mysql"

	"github.com/patchbay/patchbay/tool"
)

// MySQL's error numbers.
const (
	mysqlSyntax        = 1064
	mysqlNotPreparable = 1295
	mysqlInsideXA      = 1399
	mysqlReadOnly      = 1792
	mysqlIdleTooLong   = 4031
)

func mysql(u *url.URL) (dialect, error) {
	config, err := mysqlConfig(u)
	return dialect{
		name:         "MySQL",
		placeholders: "?",
		connect:      func(ctx context.Context, m mode) (session, error) { return dialMySQL(ctx, config.Clone(), m) },
		tables:       mysqlTables,
		describe:     []string{mysqlColumns, mysqlIndexes, mysqlForeignKeys},
		noTable:      `^Table '(.+)' doesn't exist`,
		noColumn:     `^Unknown column '(.+)' in`,
	}, err
}

func mysqlConfig(u *url.URL) (*gomysql.Config, error) {
	config := gomysql.NewConfig()
	config.User = u.User.Username()
	config.Passwd, _ = u.User.Password()
	config.Net, config.Addr = "tcp", net.JoinHostPort(cmp.Or(u.Hostname(), "localhost"), cmp.Or(u.Port(), "3306"))
	config.TLSConfig, config.Timeout, config.Logger = "preferred", connectTimeout, new(gomysql.NopLogger)
	config.Params = map[string]string{"autocommit": "1"} // or a catalog query would leave a transaction open
	if config.DBName = strings.TrimPrefix(u.Path, "/"); config.DBName == "" {
		return nil, errors.New("dsn names no database. End it with /DATABASE")
	}
	options, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return nil, errDSNSyntax
	}
	// The driver would send any other option to the server as a SET statement.
	for name, values := range options {
		switch strings.ToLower(name) {
		case "socket":
			config.Net, config.Addr = "unix", values[0]
		case "ssl-mode":
			modes := map[string]string{"disabled": "false", "preferred": "preferred", "required": "skip-verify", "verify_identity": "true"}
			if config.TLSConfig = modes[strings.ToLower(values[0])]; config.TLSConfig == "" {
				return nil, errors.New("ssl-mode in dsn must be disabled, preferred, required or verify_identity")
			}
		default:
			return nil, fmt.Errorf("dsn has the unknown option %q. The options for MySQL are ssl-mode and socket", name)
		}
	}
	return config, nil
}

// A mysqlSession runs only one statement of a caller's, because the driver cannot
// clear a connection's variables, locks and temporary tables.
type mysqlSession struct {
	db         *sql.DB
	conn       *sql.Conn
	database   string
	id         int64
	mariaDB    bool
	restricted bool // its account is vetted, and its transactions are read-only
	spent      bool
}

func dialMySQL(ctx context.Context, config *gomysql.Config, m mode) (session, error) {
	config.MultiStatements = m == writing
	connector, err := gomysql.NewConnector(config)
	if err != nil {
		return nil, unreachable("MySQL", err)
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	s := &mysqlSession{db: sql.OpenDB(connector), database: config.DBName}
	if s.conn, err = s.db.Conn(ctx); err == nil {
		err = s.conn.QueryRowContext(ctx, "SELECT CONNECTION_ID(), VERSION() LIKE '%MariaDB%'").Scan(&s.id, &s.mariaDB)
	}
	if err != nil {
		s.close()
		return nil, unreachable("MySQL", err)
	}
	if m == reading {
		if err := s.restrict(ctx); err != nil {
			s.close()
			return nil, err
		}
	}
	return s, nil
}

func (s *mysqlSession) reset(context.Context) bool { return !s.spent }

// close rolls back what was not committed.
func (s *mysqlSession) close() {
	if s.conn != nil {
		_ = s.conn.Close()
	}
	_ = s.db.Close()
}

// kill stops the session's statement from a second connection. Hanging up is
// not enough: the server notices that only when it has rows to send.
func (s *mysqlSession) kill() {
	ctx, cancel := cleanupContext()
	defer cancel()
	_, _ = s.db.ExecContext(ctx, fmt.Sprintf("KILL %d", s.id))
}

func (s *mysqlSession) exec(ctx context.Context, statement string) error {
	_, err := s.conn.ExecContext(ctx, statement)
	return err
}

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

func mysqlNumber(err error) uint16 {
	if e, ok := errors.AsType[*gomysql.MySQLError](err); ok {
		return e.Number
	}
	return 0
}

func explainMySQL(err error, m mode) error {
	e, ok := errors.AsType[*gomysql.MySQLError](err)
	switch {
	case !ok:
		return err
	case e.Number == mysqlReadOnly && m == reading:
		return notReadOnly(e.Message)
	case e.Number == mysqlInsideXA && m == reading:
		return notReadOnly("it would end the read-only transaction")
	case e.Number == mysqlInsideXA:
		return fmt.Errorf("%w MySQL also commits at CREATE, ALTER and DROP, so send each of those in a call of its own.", errOwnCommit)
	case e.Number == mysqlSyntax && m == reading:
		return &tool.Error{What: e.Message, Next: "Send one statement in each call."}
	}
	return &tool.Error{What: e.Message}
}
