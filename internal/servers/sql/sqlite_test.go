package sql

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"
)

func TestSQLitePathMustBeADatabase(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "shop.db"), []byte("name,price\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"shpo.db": "does not exist. Did you mean shop.db?", "shop.db": "not a SQLite database", ".": "not a file"} {
		c := open(t, Options{DSN: filepath.Join(dir, name), Write: true})
		c.wantError(want, "query", "SELECT * FROM t")
		c.wantError(want, "execute", "CREATE TABLE t (i)")
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("files were created: %v", entries)
	}
}

func TestSQLiteKeepsToItsOwnFile(t *testing.T) {
	f, state := newFixture(t, engineSQLite), newFixture(t, engineSQLite)
	f.wantError("another file", "execute", "ATTACH '"+state.dsn+"' AS other")
	f.wantError("", "execute", "VACUUM INTO '"+f.dsn+".copy'")

	paths := []string{state.dsn}
	if link := filepath.Join(t.TempDir(), "link.db"); os.Symlink(state.dsn, link) == nil {
		paths = append(paths, link)
	}
	for _, private := range []string{state.dsn, filepath.Dir(state.dsn)} {
		for _, path := range paths {
			open(t, Options{DSN: path, Private: []string{private}}).wantError("Patchbay's own state", "query", "SELECT 1")
		}
		open(t, Options{DSN: "sqlite://" + f.dsn, Private: []string{private}}).wantRows("1", "SELECT 1")
	}
}

func TestSQLiteFollowsAReplacedFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not replace an open file")
	}
	f, newer := newFixture(t, engineSQLite), newFixture(t, engineSQLite)
	f.wantRows("2", "SELECT count(*) FROM t")
	newer.execute("DELETE FROM t")
	if err := os.Rename(newer.dsn, f.dsn); err != nil {
		t.Fatal(err)
	}
	f.wantRows("0", "SELECT count(*) FROM t")
}

// The two files have had as many commits, which is all that SQLite checks its cache by.
func TestSQLiteFollowsAFileThatIsCopiedOver(t *testing.T) {
	f, newer := newFixture(t, engineSQLite), newFixture(t, engineSQLite)
	f.execute("UPDATE t SET name = 'old'")
	newer.execute("UPDATE t SET name = 'new'")
	f.wantRows("old", "SELECT DISTINCT name FROM t")
	data, err := os.ReadFile(newer.dsn)
	later := time.Now().Add(time.Minute) // past any file system's rounding
	if err := errors.Join(err, os.WriteFile(f.dsn, data, 0o600), os.Chtimes(f.dsn, later, later)); err != nil {
		t.Fatal(err)
	}
	f.wantRows("new", "SELECT DISTINCT name FROM t")
}

func TestSQLiteScriptIsSplitOnlyBetweenStatements(t *testing.T) {
	f := newFixture(t, engineSQLite)
	for padding := 960; padding < 1030; padding++ {
		f.execute(strings.Repeat(" ", padding) + "UPDATE t SET name = name || ';' WHERE id = 1 /* ; */ OR id = 22; -- ;DELETE FROM t")
	}
	f.wantRows("73\n3", "SELECT length(name) FROM t ORDER BY id")
}

// otherWriter returns what runs SQL as another program would.
func otherWriter(t *testing.T, file string) func(sql string) {
	writer, err := sqlite3.Open(file)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = writer.Close() })
	return func(sql string) {
		t.Helper()
		if err := writer.Exec(sql); err != nil {
			t.Fatal(err)
		}
	}
}

func TestSQLiteReadsBesideAWALWriter(t *testing.T) {
	f := newFixture(t, engineSQLite)
	write := otherWriter(t, f.dsn)
	for _, step := range [][2]string{{"PRAGMA journal_mode = WAL", "2"}, {"BEGIN; DELETE FROM t", "2"}, {"COMMIT", "0"}} {
		write(step[0])
		f.wantRows(step[1], "SELECT count(*) FROM t")
	}
}

func TestSQLiteNamesAnUnfinishedWrite(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not copy a locked file")
	}
	f := newFixture(t, engineSQLite)
	writer, err := sqlite3.Open(f.dsn)
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	crashed := filepath.Join(t.TempDir(), "crashed")
	if err := errors.Join(
		writer.Exec("PRAGMA cache_size = 1; BEGIN; UPDATE t SET name = zeroblob(100000)"),
		os.CopyFS(crashed, os.DirFS(filepath.Dir(f.dsn))),
	); err != nil {
		t.Fatal(err)
	}
	c := open(t, Options{DSN: filepath.Join(crashed, filepath.Base(f.dsn)), Write: true})
	c.wantError("middle of a write", "query", "SELECT * FROM t")
	c.execute("SELECT 1")
	c.wantRows("one\ntwo", "SELECT name FROM t ORDER BY id")
}

func TestSQLiteVirtualTables(t *testing.T) {
	f := newFixture(t, engineSQLite)
	f.execute(`CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('quick fox');
		CREATE VIRTUAL TABLE boxes USING rtree(id, low, high); INSERT INTO boxes VALUES (7, 1, 2)`)
	f.wantRows("quick fox", "SELECT body FROM notes WHERE notes MATCH 'fox'")
	f.wantRows("7", "SELECT id FROM boxes WHERE low < 5")
	f.wantRows("1\n2", "SELECT value FROM json_each('[1,2]')")
	wantParts(t, f.query("PRAGMA table_info(t)"), "2 rows")
}

func TestSQLiteRepeatedQueryHoldsNothingOld(t *testing.T) {
	f := newFixture(t, engineSQLite)
	write := otherWriter(t, f.dsn)
	write("CREATE TABLE many AS WITH RECURSIVE n(a) AS (VALUES (1) UNION ALL SELECT a + 1 FROM n WHERE a < 2000) SELECT a FROM n")
	wantParts(t, f.query("SELECT * FROM many"), "First 1000 rows only")
	write("PRAGMA journal_mode = WAL") // which needs every lock, also that of the query that was cut

	const one = "SELECT * FROM many WHERE a = ?"
	f.wantRows("1", one, "1")
	f.wantRows("2", one, "2")
	f.wantError("placeholder", "query", one)
	for i := range 2 * maxKept {
		f.wantRows(strconv.Itoa(i), "SELECT "+strconv.Itoa(i))
		f.wantRows("3", one, "3")
	}
	write("ALTER TABLE many ADD COLUMN b DEFAULT 'new'")
	wantParts(t, f.query(one, "1"), "a\tb\n1\tnew")
}
