package sql

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/patchbay/patchbay/tool"
)

const maxPostgresRow = 32 * maxBytes // a larger one is refused before it is read into memory

func postgres(u *url.URL) (dialect, error) {
	// Written out again, the password is escaped in the one way that both parsers read alike.
	dsn := "postgres://" + strings.TrimPrefix(strings.TrimPrefix(u.String(), u.Scheme+":"), "//")
	escapes := sync.OnceValue(compilePostgresEscapes)
	return dialect{
		name:         "PostgreSQL",
		placeholders: "$1, $2",
		connect: func(ctx context.Context, _ mode) (session, error) {
			conn, err := dialPostgres(ctx, dsn)
			if err != nil {
				return nil, err
			}
			return &postgresSession{conn: conn, escapes: escapes()}, nil
		},
		tables:   postgresTables,
		describe: []string{postgresColumns, postgresKeys},
		noTable:  `^relation "(.+)" does not exist`,
		noColumn: `^column (.+?) (?:of relation .+ )?does not exist\.$`, // unless the server has a hint of its own
	}, nil
}

func dialPostgres(ctx context.Context, dsn string) (*pgconn.PgConn, error) {
	config, err := pgconn.ParseConfig(dsn)
	if err != nil {
		if malformed, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
			malformed.ConnString = "dsn"
		}
		return nil, &tool.Error{What: "Cannot connect to PostgreSQL", Why: err.Error(), Next: "Correct dsn."}
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	config.MaxProtocolMessageBodyLen = maxPostgresRow
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "patchbay")
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, unreachable("PostgreSQL", err)
	}
	return conn, nil
}

type postgresSession struct {
	conn    *pgconn.PgConn
	escapes postgresEscapes
	vetted  bool // its account can be held to reading
	clean   bool // its last call has left nothing behind
	spent   bool // a cancel request may still be on its way, and would hit the next call
}

func (s *postgresSession) exec(ctx context.Context, sql string) error {
	return s.conn.Exec(ctx, sql).Close()
}

func (s *postgresSession) reset(ctx context.Context) bool {
	return s.clean || !s.spent && s.exec(ctx, "ROLLBACK") == nil && s.exec(ctx, "DISCARD ALL") == nil
}

// close waits for the cancel request that the driver sends when a call's context ends.
func (s *postgresSession) close() {
	ctx, cancel := cleanupContext()
	defer cancel()
	_ = s.conn.Close(ctx)
	select {
	case <-s.conn.CleanupDone():
	case <-ctx.Done():
	}
}
