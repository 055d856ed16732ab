package sql

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	gomysql "github.com/go-sql-driver/mysql"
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
