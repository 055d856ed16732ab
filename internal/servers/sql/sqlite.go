package sql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"
	"github.com/ncruces/go-sqlite3/ext/rtree"

	"github.com/patchbay/patchbay/tool"
)

const sqliteLockWait = 10 * time.Second

func sqlite(path string, private []string) dialect {
	return dialect{
		name:         "SQLite",
		placeholders: "?",
		connect:      func(ctx context.Context, m mode) (session, error) { return openSQLite(ctx, path, private, m) },
		tables:       sqliteTables,
		describe:     []string{sqliteDefinitions, sqliteColumns},
		noTable:      `no such table: (.+)\.$`,
		noColumn:     `(?:no such column:|has no column named) (.+?)(?: - should this|\.$)`,
	}
}

type sqliteSession struct {
	conn  *sqlite3.Conn
	path  string
	file  fs.FileInfo
	guard sqliteGuard
	kept  keptQueries
	used  bool
	spent bool // it has grown to its memory limit, and never shrinks
}

func openSQLite(ctx context.Context, path string, private []string, m mode) (session, error) {
	resolved, file, err := locateSQLite(path, private)
	if err != nil {
		return nil, err
	}
	flags := sqlite3.OPEN_READONLY
	if m == writing {
		flags = sqlite3.OPEN_READWRITE
	}
	conn, err := sqlite3.OpenFlags(resolved, flags)
	if err != nil {
		return nil, fmt.Errorf("Cannot open %s: %w. Check its permissions.", resolved, err)
	}
	s := &sqliteSession{conn: conn, path: path, file: file, guard: sqliteGuard{writing: m == writing}}
	if err := s.configure(ctx); err != nil {
		s.close()
		if ctx.Err() != nil { // while it waited for a lock
			return nil, stopped(ctx, reading)
		}
		return nil, s.explain(err)
	}
	return s, nil
}

func (s *sqliteSession) configure(ctx context.Context) error {
	defer s.conn.SetInterrupt(s.conn.SetInterrupt(ctx))
	return cmp.Or(
		s.conn.BusyTimeout(sqliteLockWait),
		s.conn.Exec("PRAGMA cache_size = -8192"), // in KiB; a sort of up to this size stays in memory too
		fts5.Register(s.conn),
		rtree.Register(s.conn),
		s.guard.install(s.conn),
	)
}

// A reader is allowed nothing that leaves state.
func (s *sqliteSession) reset(context.Context) bool { return !s.spent }

// replaced notices a file that was renamed or copied over. An open connection
// would go on reading the old one, or the pages that it has cached.
func (s *sqliteSession) replaced() bool {
	now, err := os.Stat(s.path)
	return err != nil || !os.SameFile(s.file, now) || !now.ModTime().Equal(s.file.ModTime())
}

// close rolls back what was not committed.
func (s *sqliteSession) close() {
	s.kept.close()
	_ = s.conn.Close()
}

func (s *sqliteSession) run(ctx context.Context, st statement, out sink) (changed int64, err error) {
	defer s.recoverMemory(&err)
	defer s.conn.SetInterrupt(s.conn.SetInterrupt(ctx))
	s.guard.denied = nil
	if st.mode != writing {
		if s.used && s.replaced() {
			return 0, errStale
		}
		s.used = true
		_, err = s.runFirst(st, out)
		return 0, s.explain(err)
	}
	if err := s.control("BEGIN IMMEDIATE"); err != nil {
		return 0, s.explain(err)
	}
	for more := true; more; more = st.sql != "" {
		before := s.conn.TotalChanges()
		if st.sql, err = s.runFirst(st, out); err != nil {
			return 0, s.explain(err)
		}
		if s.conn.TotalChanges() != before { // otherwise Changes is an earlier statement's
			changed += s.conn.Changes()
		}
	}
	return changed, s.explain(s.control("COMMIT"))
}

// recoverMemory turns the driver's panic at its memory limit into an error.
func (s *sqliteSession) recoverMemory(err *error) {
	switch p := recover(); {
	case p == nil:
	case fmt.Sprint(p) == "sqlite3: out of memory":
		s.spent = true
		*err = errors.New("The statement needs more memory than the 256 MiB that SQLite has here. Make it build smaller values.")
	default:
		panic(p)
	}
}

// control runs a transaction statement, which the guard denies to callers.
func (s *sqliteSession) control(sql string) error {
	s.guard.lifted = true
	defer func() { s.guard.lifted = false }()
	return s.conn.Exec(sql)
}

// runFirst runs the first statement of st, and returns the others.
func (s *sqliteSession) runFirst(st statement, out sink) (rest string, err error) {
	stmt := s.kept.take(st.sql)
	if stmt == nil {
		if stmt, rest, err = s.prepare(st.sql); err != nil {
			return "", err
		}
	}
	if stmt == nil {
		return "", errNoStatement
	}
	succeeded := false
	defer func() {
		if !succeeded || st.mode == writing || !s.kept.put(st.sql, stmt) {
			_ = stmt.Close()
		}
	}()
	if st.mode != writing && !stmt.ReadOnly() {
		return "", notReadOnly("SQLite says that it writes")
	}
	if !s.holdsStatement(rest) {
		rest = ""
	} else if st.mode != writing || len(st.params) > 0 {
		return "", errOneStatement
	}
	if stmt.BindCount() != len(st.params) {
		return "", wrongParams(stmt.BindCount(), len(st.params))
	}
	for i, param := range st.params {
		if err := bindSQLite(stmt, i+1, param); err != nil {
			return "", err
		}
	}
	err = streamSQLite(stmt, st.mode, out)
	succeeded = err == nil
	return rest, err
}

// prepare compiles the first statement of sql, and returns the others. The driver
// copies all that it is given, which is quadratic over a script, so this gives
// it a growing prefix until a statement ends inside that.
func (s *sqliteSession) prepare(sql string) (stmt *sqlite3.Stmt, rest string, err error) {
	for size := 1 << 10; size < len(sql); size *= 4 {
		if stmt, rest, err = s.conn.Prepare(sql[:size]); err == nil && rest != "" {
			return stmt, sql[size-len(rest):], nil
		}
		_ = stmt.Close()
	}
	return s.conn.Prepare(sql)
}

// holdsStatement reports whether sql is more than comments and semicolons.
func (s *sqliteSession) holdsStatement(sql string) bool {
	if sql == "" {
		return false
	}
	stmt, _, err := s.prepare(sql)
	_ = stmt.Close()
	return stmt != nil || err != nil
}

func streamSQLite(stmt *sqlite3.Stmt, m mode, out sink) error {
	// The first step compiles the statement again if the schema has changed, so the columns are read after it.
	more := stmt.Step()
	columns := make([]string, stmt.ColumnCount())
	for i := range columns {
		columns[i] = stmt.ColumnName(i)
	}
	if len(columns) > 0 {
		out.start(columns)
	}
	cells, scratch := make([][]byte, len(columns)), make([]byte, 0, 128)
	for ; more; more = stmt.Step() {
		scratch = scratch[:0]
		for i := range cells {
			cells[i], scratch = sqliteCell(stmt, i, scratch)
		}
		if !out.add(cells) && m != writing {
			break
		}
	}
	return stmt.Err()
}

func (s *sqliteSession) explain(err error) error {
	code, ok := errors.AsType[sqlite3.ErrorCode](err)
	if !ok {
		return err
	}
	switch {
	case code == sqlite3.AUTH && s.guard.denied != nil:
		return s.guard.denied
	case code == sqlite3.NOTADB:
		return fmt.Errorf("%s is not a SQLite database, or it is encrypted. Check the path in dsn.", s.path)
	case errors.Is(err, sqlite3.READONLY_ROLLBACK):
		return fmt.Errorf("%s was left in the middle of a write, which a reader cannot undo. "+
			"Keep its -journal file, and open it once with a program that may write, such as sqlite3.", s.path)
	case errors.Is(err, sqlite3.READONLY_DIRECTORY):
		return fmt.Errorf("SQLite cannot keep its -wal or -journal file beside %s, because the folder is read-only. "+
			"Copy the database to a folder that you may write in.", s.path)
	case code == sqlite3.BUSY:
		return errors.New("The database is locked: another program is in a long transaction. Try again when it has finished.")
	}
	return &tool.Error{What: strings.TrimPrefix(strings.TrimPrefix(err.Error(), "sqlite3: "), "SQL logic error: ")}
}
