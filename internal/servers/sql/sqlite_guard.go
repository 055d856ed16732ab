package sql

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/patchbay/patchbay/internal/text"
)

// locateSQLite returns the real path of a database that exists and may be opened.
func locateSQLite(path string, private []string) (string, fs.FileInfo, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", nil, err
	}
	file, err := os.Stat(absolute)
	switch {
	case err != nil && strings.ContainsAny(path, "=@"): // perhaps another driver's dsn, with a password in it
		return "", nil, fmt.Errorf("There is no such SQLite file, and %w.", errDSNForm)
	case errors.Is(err, fs.ErrNotExist):
		return "", nil, fmt.Errorf("The SQLite file %s does not exist.%s Correct dsn, or create an empty file there to start a new database.",
			absolute, text.Suggest(filepath.Base(absolute), siblings(absolute)))
	case err != nil:
		return "", nil, fmt.Errorf("Cannot open the SQLite file: %w. Check the path in dsn.", err)
	case !file.Mode().IsRegular():
		return "", nil, fmt.Errorf("%s is not a file. Set dsn to the path of a SQLite file.", absolute)
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return "", nil, err
	}
	for _, own := range private {
		if within(resolved, own) {
			return "", nil, fmt.Errorf("%s is part of Patchbay's own state, which no tool may open. Keep the database in another folder.", absolute)
		}
	}
	return resolved, file, nil
}

func siblings(path string) []string {
	entries, _ := os.ReadDir(filepath.Dir(path))
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// within reports whether path is root or lies under it. It compares files, not
// names, so that links and letter case make no difference.
func within(path, root string) bool {
	target, err := os.Stat(root)
	if err != nil {
		return false
	}
	for previous := ""; path != previous; previous, path = path, filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, target) {
			return true
		}
	}
	return false
}

// A sqliteGuard is the authorizer of one connection. Opening a file read-only
// protects that file alone: ATTACH and VACUUM INTO write others, and
// transactions and pragmas leave state for the next call.
type sqliteGuard struct {
	writing bool
	lifted  bool
	denied  error // why it last said no
}

func (g *sqliteGuard) install(conn *sqlite3.Conn) error {
	if _, err := conn.Config(sqlite3.DBCONFIG_DEFENSIVE, true); err != nil {
		return err
	}
	if !g.writing {
		if err := conn.Exec("PRAGMA query_only = 1"); err != nil {
			return err
		}
	}
	return conn.SetAuthorizer(func(action sqlite3.AuthorizerActionCode, name, argument, _, _ string) sqlite3.AuthorizerReturnCode {
		if err := g.check(action, name, argument); err != nil && !g.lifted {
			g.denied = err
			return sqlite3.AUTH_DENY
		}
		return sqlite3.AUTH_OK
	})
}

func (g *sqliteGuard) check(action sqlite3.AuthorizerActionCode, name, argument string) error {
	switch action {
	case sqlite3.AUTH_ATTACH, sqlite3.AUTH_DETACH:
		return refusal("The statement was refused, because it reaches another file. Only the database in dsn is open to this tool.")
	case sqlite3.AUTH_TRANSACTION, sqlite3.AUTH_SAVEPOINT:
		if !g.writing {
			return notReadOnly("it starts or ends a transaction")
		}
		if action == sqlite3.AUTH_TRANSACTION {
			return errOwnCommit
		}
	case sqlite3.AUTH_PRAGMA:
		if !g.allowsPragma(strings.ToLower(name), argument != "") {
			return fmt.Errorf("PRAGMA %s was refused, because it can change the connection or the file. Use one that only reports, such as table_info.", name)
		}
	}
	return nil
}

func (g *sqliteGuard) allowsPragma(name string, hasArgument bool) bool {
	switch name {
	case "table_list", "table_info", "table_xinfo", "index_list", "index_info", "index_xinfo",
		"foreign_key_list", "foreign_key_check", "integrity_check", "quick_check":
		return true
	case "user_version", "application_id", "defer_foreign_keys":
		return !hasArgument || g.writing
	case "auto_vacuum", "collation_list", "compile_options", "data_version", "database_list", "encoding", "foreign_keys",
		"freelist_count", "function_list", "module_list", "page_count", "page_size", "schema_version":
		return !hasArgument
	}
	return false
}
