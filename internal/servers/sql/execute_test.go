package sql

import (
	"strings"
	"testing"
)

func TestExecuteCountsChanges(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f *fixture) {
		for _, step := range [][2]string{
			{"UPDATE t SET name = 'x;y'", "Committed. 2 rows changed."},
			{"INSERT INTO t (id) VALUES (3), (4); DELETE FROM t WHERE id = 1; -- done", "Committed. 3 rows changed."},
			{"CREATE TABLE u (i integer)", "Committed. 0 rows changed."},
		} {
			if got := f.execute(step[0]); got != step[1] {
				t.Errorf("%s gave %q", step[0], got)
			}
		}
		f.wantRows("2\tx;y\n3\tNULL\n4\tNULL", "SELECT * FROM t ORDER BY id")
	})
}

func TestExecuteIsAllOrNothing(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, f *fixture) {
		for sql, want := range map[string]string{
			"INSERT INTO t (id) VALUES (3), (1)":                              "",
			"DELETE FROM t WHERE id = 2; INSERT INTO t (id) VALUES (1)":       "",
			"DELETE FROM t; SELEC":                                            "syntax",
			"DELETE FROM t; COMMIT; SELECT 1":                                 "leave out BEGIN",
			"BEGIN; DELETE FROM t; COMMIT":                                    "leave out BEGIN",
			"ROLLBACK; DELETE FROM t":                                         "leave out BEGIN",
			"DELETE FROM t; CREATE TABLE u (i integer); SELECT * FROM nosuch": "",
		} {
			f.wantError(want, "execute", sql)
			f.wantRows("1\n2", "SELECT id FROM t ORDER BY id")
		}
		f.wantError("", "query", "SELECT * FROM u")
		f.wantError("", "execute", "DELETE FROM t WHERE id = ?; DELETE FROM t", "1")
		f.wantRows("2", "SELECT count(*) FROM t")
	})
}

func TestExecuteFinishesPastTheRowLimit(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f *fixture) {
		if f.oracleMySQL() {
			t.Skip("MySQL has no RETURNING")
		}
		f.createHundred()
		got := f.execute("INSERT INTO t (id) SELECT 10 + a.i * 100 + b.i FROM n a, n b WHERE a.i < 20 RETURNING id")
		if !strings.HasPrefix(got, "Committed.") {
			t.Errorf("got %.80q", got)
		}
		wantParts(t, got, "First 1000 rows only")
		f.wantRows("2002", "SELECT count(*) FROM t")
	})
}

func TestCopyDoesNotWaitForInput(t *testing.T) {
	on(t, func(_ *testing.T, f *fixture) { f.wantError("Use INSERT", "execute", "COPY t FROM STDIN") }, enginePostgres)
}
