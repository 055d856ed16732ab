package sql

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The account owns the tables, so only the way that a query is run stands in its way.
func TestQueryCannotWrite(t *testing.T) {
	common := []string{
		"DROP TABLE t",
		"COMMIT; DROP TABLE t",
		"SELECT 1; DELETE FROM t",
		"/* SELECT */ UPDATE t SET name = 'x'",
		"DELETE FROM t RETURNING id",
		"CREATE TABLE u (i integer)",
		"CREATE TEMPORARY TABLE u (i integer)",
		"WITH doomed AS (SELECT 1) DELETE FROM t",
		"WITH doomed AS (DELETE FROM t RETURNING id) SELECT * FROM doomed",
	}
	setup := map[string][]string{
		enginePostgres: {"CREATE SEQUENCE s", "CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM t RETURNING 1'"},
		engineMySQL: {
			"ALTER TABLE t ENGINE = MyISAM", // which no rollback would mend
			"CREATE FUNCTION wipe() RETURNS int DETERMINISTIC BEGIN DELETE FROM t; RETURN 1; END",
			"CREATE PROCEDURE unlock_and_wipe() BEGIN COMMIT; SET SESSION TRANSACTION READ WRITE; DELETE FROM t; END",
		},
	}
	own := map[string][]string{
		engineSQLite: {
			"VACUUM", "VACUUM INTO 'FILE'", "ATTACH 'FILE' AS other", "ANALYZE", "BEGIN", "SAVEPOINT s",
			"PRAGMA user_version = 7", "PRAGMA query_only = 0", "PRAGMA journal_mode = WAL", "PRAGMA writable_schema = 1",
			"SELECT * FROM pragma_optimize", "SELECT writefile('FILE', 'x')", "SELECT load_extension('FILE')",
		},
		enginePostgres: {
			"SELECT wipe()", "SELECT nextval('s')", "SELECT * INTO u FROM t", "SELECT lo_create(0)", "ANALYZE t",
			"EXPLAIN ANALYZE DELETE FROM t", "EXPLAIN ANALYZE CREATE TABLE u AS SELECT 1",
			"COPY t TO 'FILE'", "SELECT lo_export(1, 'FILE')", "SET TRANSACTION READ WRITE",
			"DO $$ BEGIN RESET transaction_read_only; PERFORM nextval('s'); END $$",
			"SELECT set_config('transaction_read_only', 'off', true), nextval('s')",
			"SELECT set_config('transaction_' || 'read_only', NULL, true), nextval('s')",
			`SELECT U&"set\005fconfig"('transaction_read_only', NULL, true), nextval('s')`,
			"SELECT query_to_xml('SELECT set_' || 'config(''transaction_read_only'', NULL, true)', true, true, ''), nextval('s')",
			"SELECT pg_logical_emit_message(false, 'a', 'b')",
		},
		engineMySQL: {
			"SELECT wipe()", "CALL unlock_and_wipe()", "TRUNCATE t", "RENAME TABLE t TO u", "/*!DELETE FROM t*/",
			"SELECT * FROM t INTO OUTFILE 'FILE'", "SET PASSWORD = PASSWORD('changed')", "SET PASSWORD = 'changed'",
			"SET STATEMENT tx_read_only = 0 FOR DELETE FROM t", "SET STATEMENT tx_read_only = 0 FOR DROP TABLE t",
			"BEGIN NOT ATOMIC COMMIT; SET SESSION TRANSACTION READ WRITE; DELETE FROM t; END",
			"BEGIN NOT ATOMIC SET tx_read_only = 0; DELETE FROM t; END",
			"BEGIN NOT ATOMIC SET tx_read_only = 0; DROP TABLE t; END",
			"BEGIN NOT ATOMIC SET tx_read_only = 0; CREATE TEMPORARY TABLE u (i int); DELETE FROM t; END",
			"ANALYZE TABLE t", "OPTIMIZE TABLE t", "REPAIR TABLE t", "LOCK TABLES t WRITE", "SELECT 1 INTO DUMPFILE 'FILE'",
			"EXECUTE IMMEDIATE 'DELETE FROM t'",
		},
	}
	onEachEngine(t, func(t *testing.T, f *fixture) {
		for _, sql := range setup[f.engine] {
			f.execute(sql)
		}
		file := filepath.Join(os.TempDir(), f.name) // where a database server may write too
		t.Cleanup(func() { _ = os.Remove(file) })
		reader := open(t, Options{DSN: f.dsn})
		schema := reader.succeed("schema", schemaArgs{})
		for _, sql := range append(own[f.engine], common...) {
			t.Log(sql, "→", reader.wantError("", "query", strings.ReplaceAll(sql, "FILE'", file+"'")))
			reader.wantRows("1\tone\n2\ttwo", "SELECT * FROM t ORDER BY id")
		}
		if _, err := os.Stat(file); err == nil {
			t.Error("a query wrote a file")
		}
		if now := reader.succeed("schema", schemaArgs{}); now != schema {
			t.Errorf("the schema is now:\n%s", now)
		}
		if f.engine == enginePostgres {
			reader.wantRows("f", "SELECT is_called FROM s")
		}
		reader.wantError("write = true", "query", "DELETE FROM t")
		reader.wantRows("DROP TABLE t", "SELECT 'DROP TABLE t' -- DELETE")
		if _, listed := reader.server.Spec("execute"); listed {
			t.Error("a read-only server has execute")
		}
	})
}

// No rollback moves a sequence back.
func TestQueryCannotMoveAMariaDBSequence(t *testing.T) {
	on(t, func(t *testing.T, f *fixture) {
		if f.oracleMySQL() {
			t.Skip("MySQL has no sequences")
		}
		f.execute("CREATE SEQUENCE s NOCACHE")
		for _, sql := range []string{"SELECT NEXTVAL(s)", "SELECT SETVAL(s, 50)", "SET STATEMENT tx_read_only = 0 FOR SELECT NEXTVAL(s)"} {
			f.wantError("read-only", "query", sql)
		}
		f.wantRows("1", "SELECT next_not_cached_value FROM s")
	}, engineMySQL)
}

func TestPrivilegedAccountIsRefused(t *testing.T) {
	on(t, func(t *testing.T, f *fixture) {
		message := f.admin.wantError("cannot be held to read-only", "query", "SELECT 1")
		wantParts(t, f.admin.succeed("schema", schemaArgs{}), "PRIMARY KEY")

		// The statements that the message gives must make an account that works.
		name := f.name + "_reader"
		_, statements, _ := strings.Cut(strings.ReplaceAll(message, "patchbay_reader", name), "\n")
		administer(t, f.admin.dsn, statements)
		defer administer(t, f.admin.dsn, f.pick(byEngine{postgres: "DROP OWNED BY " + name + "; "})+"DROP USER "+name)
		u, _ := url.Parse(f.dsn)
		u.User = url.UserPassword(name, "choose one")
		reader := open(t, Options{DSN: u.String()})
		reader.wantRows("2", "SELECT count(*) FROM t")
		wantParts(t, reader.succeed("schema", schemaArgs{}), "PRIMARY KEY")
	}, enginePostgres, engineMySQL)
}

func TestSinglePowersAreRefused(t *testing.T) {
	type power struct{ grant, revoke, want string }
	powers := map[string][]power{
		enginePostgres: {
			{"ALTER ROLE NAME REPLICATION", "ALTER ROLE NAME NOREPLICATION", "REPLICATION"},
			{"GRANT pg_write_server_files TO NAME", "REVOKE pg_write_server_files FROM NAME", "pg_write_server_files"},
			{"CREATE ROLE NAME_up SUPERUSER ROLE NAME; ALTER ROLE NAME NOINHERIT", "DROP ROLE NAME_up", "superuser"},
			{"GRANT EXECUTE ON FUNCTION lo_export TO NAME", "REVOKE EXECUTE ON FUNCTION lo_export FROM NAME", "lo_export"},
			{"CREATE EXTENSION dblink", "DROP EXTENSION dblink", "dblink"},
		},
		engineMySQL: {
			{"GRANT FILE ON *.* TO NAME", "REVOKE FILE ON *.* FROM NAME", "FILE"},
			{"GRANT SELECT, RELOAD ON *.* TO NAME", "REVOKE RELOAD ON *.* FROM NAME", "RELOAD"},
			{"CREATE ROLE NAME_up; GRANT FILE ON *.* TO NAME_up; GRANT NAME_up TO NAME", "DROP ROLE NAME_up", "FILE"},
		},
	}
	on(t, func(t *testing.T, f *fixture) {
		for _, p := range powers[f.engine] {
			if strings.Contains(p.grant, "CREATE ROLE") && f.oracleMySQL() { // where a query can use only an active role
				p.grant += "; SET DEFAULT ROLE NAME_up TO NAME"
			}
			reader := open(t, Options{DSN: f.dsn})
			administer(t, f.admin.dsn, strings.ReplaceAll(p.grant, "NAME", f.name))
			reader.wantError(p.want, "query", "SELECT 1")
			administer(t, f.admin.dsn, strings.ReplaceAll(p.revoke, "NAME", f.name))
			reader.wantRows("1", "SELECT 1")
		}
	}, enginePostgres, engineMySQL)
}
