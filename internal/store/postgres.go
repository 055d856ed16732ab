package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	postgresConnections = 10
	connectWithin       = 3 * time.Second
	// answerWithin bounds a query or a transaction, since a server that has been cut off says nothing.
	answerWithin = 30 * time.Second
)

// postgres is the engine of a store that replicas share. It is the database's URL.
type postgres string

// String leaves out the URL, which may hold a password.
func (postgres) String() string { return "in PostgreSQL" }

func (p postgres) open() (*sql.DB, error) {
	config, err := pgx.ParseConfig(string(p))
	if err != nil {
		return nil, errors.New("its address cannot be read, or names a file that cannot") // the driver's error repeats the address
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectWithin)
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "patchbay")
	db := stdlib.OpenDB(*config)
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)
	return db, nil
}

// translate numbers the placeholders, and respells the two column types that differ.
func (postgres) translate(query string) string {
	query = strings.NewReplacer(" INTEGER PRIMARY KEY", " BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY", " BLOB", " BYTEA").Replace(query)
	parts := strings.Split(query, "?")
	for i := 1; i < len(parts); i++ {
		parts[i] = "$" + strconv.Itoa(i) + parts[i]
	}
	return strings.Join(parts, "")
}

// bind replaces what PostgreSQL refuses in text, so that one caller's odd bytes cannot fail a statement.
func (postgres) bind(args []any) {
	for i, arg := range args {
		if s, ok := arg.(string); ok {
			args[i] = strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
		}
	}
}

func (postgres) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, answerWithin)
}

// takeTurn also has the server end a transaction whose process has stalled, since all others wait for it.
func (postgres) takeTurn(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, `SELECT set_config('idle_in_transaction_session_timeout', '5s', true), pg_advisory_xact_lock(hashtext('patchbay'))`)
	return err
}

func (postgres) remedy(err error) string {
	if fault, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch fault.Code {
		case "3D000":
			return "Create the database, or correct `store` in the config"
		case "42501":
			return "Give the role in `store` a database or schema of its own"
		}
	}
	return "Check that PostgreSQL is running, and the address and password in `store`"
}
