package sql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/patchbay/patchbay/tool"
)

const (
	// postgresFormats makes values exact and alike, whatever the server's defaults.
	// They are set in each transaction, because a pooler refuses them at connection.
	postgresFormats = `SET LOCAL DateStyle = ISO; SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = hex`

	// A held cursor is run at COMMIT, so until this one is closed, a COMMIT fails and rolls back.
	armCommitTrap   = `DECLARE commit_trap CURSOR WITH HOLD FOR SELECT current_setting('patchbay.no_such_setting')`
	closeCommitTrap = `CLOSE commit_trap`
)

func (s *postgresSession) run(ctx context.Context, st statement, out sink) (changed int64, err error) {
	if st.mode == writing {
		changed, err = s.write(ctx, st, out)
	} else {
		err = s.read(ctx, st, out)
	}
	return changed, explainPostgres(err, st.mode)
}

// read runs one statement in a read-only transaction, which is never committed.
// It takes two round trips: one to learn what the statement is, and one to run it and clean up.
func (s *postgresSession) read(ctx context.Context, st statement, out sink) error {
	s.clean = false
	described, err := s.beginReading(ctx, st)
	switch {
	case err != nil && s.conn.IsClosed():
		return errStale
	case err != nil:
		return err
	case len(described.Fields) == 0: // DO, COPY, ANALYZE and PREPARE TRANSACTION all pass as read-only
		return notReadOnly("PostgreSQL says that it is not a query")
	}
	params, err := postgresParams(described, st.params)
	if err != nil {
		return err
	}
	var batch pgconn.Batch
	batch.ExecPrepared("", params, nil, nil)
	for _, sql := range []string{postgresWrote, "ROLLBACK", "DISCARD ALL"} {
		batch.ExecParams(sql, nil, nil, nil, nil)
	}
	results := s.conn.ExecBatch(ctx, &batch)
	if results.NextResult() {
		if !streamPostgres(results.ResultReader(), out) {
			s.spent = true
			_ = s.conn.CancelRequest(ctx) // if it fails, the rest is read and dropped
			_ = results.Close()
			return nil
		}
		_, _ = results.ResultReader().Close() // results.Close repeats its error
	}
	wrote := results.NextResult() && len(results.ResultReader().Read().Rows) > 0
	err = results.Close()
	if s.clean = err == nil; wrote {
		return notReadOnly("it wrote, and was rolled back")
	}
	return err
}

// beginReading starts the transaction, and parses st as the unnamed statement.
func (s *postgresSession) beginReading(ctx context.Context, st statement) (*pgconn.StatementDescription, error) {
	if st.mode == reading {
		if err := s.vet(ctx, st.sql); err != nil {
			return nil, err
		}
	}
	pipeline := s.conn.StartPipeline(ctx)
	for sql := range strings.SplitSeq("BEGIN READ ONLY;"+postgresFormats, ";") {
		pipeline.SendQueryParams(sql, nil, nil, nil, nil)
	}
	pipeline.SendPrepare("", st.sql, nil)
	var described *pgconn.StatementDescription
	err := pipeline.Sync()
	for err == nil && described == nil {
		var result any
		result, err = pipeline.GetResults()
		described, _ = result.(*pgconn.StatementDescription)
	}
	return described, cmp.Or(err, pipeline.Close())
}

func (s *postgresSession) write(ctx context.Context, st statement, out sink) (changed int64, err error) {
	if regexp.MustCompile(`(?im)(^|;)\s*copy\b[^;]*\b(from\s+stdin|to\s+stdout)\b`).MatchString(st.sql) {
		return 0, errors.New("COPY has no STDIN or STDOUT here. Use INSERT or SELECT.")
	}
	// Statements after a ROLLBACK in the script would run outside the transaction, so they get a read-only one.
	if err := s.exec(ctx, "SET default_transaction_read_only = on"); err != nil {
		return 0, err
	}
	if err := s.exec(ctx, "BEGIN READ WRITE; "+postgresFormats+"; "+armCommitTrap); err != nil {
		return 0, err
	}
	collect := func(result *pgconn.ResultReader) error {
		streamPostgres(result, out)
		tag, err := result.Close()
		if !tag.Select() {
			changed += tag.RowsAffected()
		}
		return err
	}
	if len(st.params) > 0 {
		var params [][]byte
		if params, err = s.prepare(ctx, st); err == nil {
			err = collect(s.conn.ExecPrepared(ctx, "", params, nil, nil))
		}
	} else {
		results := s.conn.Exec(ctx, st.sql)
		for err == nil && results.NextResult() {
			err = collect(results.ResultReader())
		}
		err = cmp.Or(err, results.Close())
	}
	if s.conn.TxStatus() == 'I' {
		return 0, errOwnCommit
	}
	if err != nil {
		return 0, err
	}
	return changed, s.exec(ctx, closeCommitTrap+"; COMMIT")
}

// prepare parses st as the unnamed statement, and returns its parameters.
func (s *postgresSession) prepare(ctx context.Context, st statement) ([][]byte, error) {
	described, err := s.conn.Prepare(ctx, "", st.sql, nil)
	if err != nil {
		return nil, err
	}
	return postgresParams(described, st.params)
}

// streamPostgres reports whether out took every row.
func streamPostgres(result *pgconn.ResultReader, out sink) bool {
	if fields := result.FieldDescriptions(); len(fields) > 0 {
		columns := make([]string, len(fields))
		for i, field := range fields {
			columns[i] = field.Name
		}
		out.start(columns)
	}
	for result.NextRow() {
		if !out.add(result.Values()) {
			return false
		}
	}
	return true
}

func explainPostgres(err error, m mode) error {
	if _, ok := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); ok {
		return rowTooLarge()
	}
	e, ok := errors.AsType[*pgconn.PgError](err)
	switch {
	case !ok:
		return err
	case e.Code == "25006" && m == reading: // read_only_sql_transaction
		return notReadOnly(e.Message)
	case e.Code == "42601" && e.Routine == "exec_parse_message":
		return errOneStatement
	case e.Code == "42601" && e.Position > 0: // syntax_error
		return fmt.Errorf("%s (character %d). Correct the SQL; placeholders are $1, $2.", e.Message, e.Position)
	}
	return &tool.Error{What: e.Message, Why: e.Detail, Next: e.Hint}
}
