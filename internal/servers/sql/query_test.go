package sql

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
)

// Every test runs east of UTC, where a value that passed through a time.Time would shift.
func TestMain(m *testing.M) {
	time.Local = time.FixedZone("Asia/Shanghai", 8*60*60)
	_ = os.Setenv("TZ", "Asia/Shanghai")
	goleak.VerifyTestMain(m)
}

func TestResultKeepsEveryColumnInOrder(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f *fixture) {
		for sql, want := range map[string]string{
			"SELECT name, id, id + 1 AS id FROM t ORDER BY name": "2 rows\nname\tid\tid\none\t1\t2\ntwo\t2\t3",
			"\ufeffSELECT id\r\nFROM t WHERE id = 0;\r\n":        "0 rows\nid",
		} {
			if got := f.query(sql); got != want {
				t.Errorf("%s\n got %q\nwant %q", sql, got, want)
			}
		}
	})
}

func TestValuesAreExact(t *testing.T) {
	const uuid = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
	type value struct{ kind, literal, want string }
	common := []value{
		{"bigint", "9007199254740993", "9007199254740993"},
		{"bigint", "-9223372036854775808", "-9223372036854775808"},
		{"double precision", "0.30000000000000004", "0.30000000000000004"},
		{"date", "'2024-03-01'", "2024-03-01"},
		{"text", "NULL", "NULL"},
		{"text", "''", `""`},
		{"text", "'NULL'", `"NULL"`},
		{"text", "'汉字 <😀> \"q\"'", `汉字 <😀> "q"`},
		{"text", "'a\tb\nc'", `"a\tb\nc"`},
	}
	own := map[string][]value{
		engineSQLite: {
			{"datetime", "'2024-03-01 00:30:00'", "2024-03-01 00:30:00"},
			{"text", "'12345678901234567890.0123456789'", "12345678901234567890.0123456789"},
			{"uuid", "'" + uuid + "'", uuid},
			{"real", "2", "2.0"},
			{"real", "1e300", "1e+300"},
			{"blob", "x'00ff'", "x'00ff'"},
			{"blob", "x''", "x''"},
			{"text", "CAST(x'61ff' AS text)", `"a\xff"`},
			{"json", `'{"a": [1, null]}'`, `{"a": [1, null]}`},
		},
		enginePostgres: {
			{"timestamp", "'2024-03-01 00:30:00.123456'", "2024-03-01 00:30:00.123456"},
			{"numeric(30,10)", "12345678901234567890.0123456789", "12345678901234567890.0123456789"},
			{"uuid", "'" + uuid + "'", uuid},
			{"bytea", `'\x00ff'`, `\x00ff`},
			{"jsonb", `'{"a": [9007199254740993, null]}'`, `{"a": [9007199254740993, null]}`},
			{"text[]", "ARRAY['a b', NULL, '']", `{"a b",NULL,""}`},
			{"float8", "'NaN'", "NaN"},
		},
		engineMySQL: {
			{"datetime(6)", "'2024-03-01 00:30:00.123456'", "2024-03-01 00:30:00.123456"},
			{"time", "'-838:59:59'", "-838:59:59"},
			{"numeric(30,10)", "12345678901234567890.0123456789", "12345678901234567890.0123456789"},
			{"bigint unsigned", "18446744073709551615", "18446744073709551615"},
			{"float", "1234567.5", "1234567.5"},
			{"char(36)", "'" + uuid + "'", uuid},
			{"blob", "x'00ff'", "0x00ff"},
			{"bit(8)", "5", "0x05"},
			{"json", `'{"a": [9007199254740993, null]}'`, `{"a": [9007199254740993, null]}`},
		},
	}
	onEachEngine(t, func(_ *testing.T, f *fixture) {
		var columns, literals, want []string
		for i, v := range append(own[f.engine], common...) {
			columns, literals, want = append(columns, fmt.Sprintf("c%d %s", i, v.kind)), append(literals, v.literal), append(want, v.want)
		}
		f.execute("CREATE TABLE v (" + strings.Join(columns, ", ") + ")")
		f.execute("INSERT INTO v VALUES (" + strings.Join(literals, ", ") + ")")
		f.wantRows(strings.Join(want, "\t"), "SELECT * FROM v")
		f.wantRows("9007199254740993", "SELECT 9007199254740993")
	})
}

func TestParamsAreBound(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, f *fixture) {
		f.execute("CREATE TABLE p (n bigint, s text, e text, z text, b boolean, j text)")
		f.execute("INSERT INTO p VALUES (?, ?, ?, ?, ?, ?)", "9007199254740993", `"'); DROP TABLE t; --"`, `""`, "null", "true", `[1,"a"]`)
		f.wantRows("9007199254740993\t'); DROP TABLE t; --\t\"\"\tNULL\t[1,\"a\"]", "SELECT n, s, e, z, j FROM p WHERE n = ? AND b = ?", "9007199254740993", "true")
		f.wantRows("", "SELECT n FROM p WHERE n = ?", "9007199254740992")
		f.wantRows("one", "SELECT name FROM t WHERE id * 1.0 < ?", "1.5")
		f.wantError("has 1 placeholder, but params has 2 values", "query", "SELECT name FROM t WHERE id = ?", "1", "2")
		if f.engine != engineSQLite {
			f.execute("CREATE TABLE d (n numeric(30,10))")
			f.execute("INSERT INTO d VALUES (?)", "12345678901234567890.0123456789")
			f.wantRows("12345678901234567890.0123456789", "SELECT n FROM d")
		}
		if f.engine == enginePostgres {
			f.wantRows("2", "SELECT id FROM t WHERE name = ANY(?)", `["two", "a\"\\,b", null]`)
			f.wantRows("[1, 2]", "SELECT ?::jsonb", "[1,2]")
		}
	})
}

// createHundred makes the table n, whose column i holds 0 to 99.
func (f *fixture) createHundred() {
	values := make([]string, 100)
	for i := range values {
		values[i] = fmt.Sprintf("(%d)", i)
	}
	f.execute("CREATE TABLE n (i integer)")
	f.execute("INSERT INTO n VALUES " + strings.Join(values, ","))
}

// endless selects 2.5 billion rows, so a test ends in time only if the engine is stopped.
// It joins just two tables: an engine may put a join's inputs on disk, and with
// a third table one of those would itself be a join.
func (f *fixture) endless(columns string) string {
	f.createHundred()
	f.execute("CREATE TABLE many AS SELECT a.i FROM n a, n b, n c WHERE c.i < 5")
	return "SELECT " + columns + " FROM many a, many b"
}

// waitUntilIdle fails unless the server stops running the fixture's statements.
func (f *fixture) waitUntilIdle(t *testing.T) {
	t.Helper()
	busy := f.pick(byEngine{
		postgres: "SELECT 1 FROM pg_stat_activity WHERE usename = ? AND state = 'active'",
		mysql:    "SELECT 1 FROM information_schema.processlist WHERE user = ? AND command <> 'Sleep'",
	})
	for try := 0; busy != "" && !strings.Contains(f.admin.execute(busy, `"`+f.name+`"`), "\n0 rows"); try++ {
		if try == 500 {
			t.Fatal("the statement is still running in the database")
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func TestRowLimit(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f *fixture) {
		sql := f.endless("a.i")
		for _, ending := range []string{"", ";", " -- comment", "; -- comment", " LIMIT 1001"} {
			got := f.query(sql + ending)
			wantParts(t, got, "First 1000 rows only: the result was cut")
			if lines := strings.Count(got, "\n"); lines != maxRows+1 {
				t.Errorf("ending %q gave %d lines", ending, lines)
			}
		}
		f.waitUntilIdle(t)
		if got := f.query(sql + " LIMIT 1000"); !strings.HasPrefix(got, "1000 rows\n") {
			t.Errorf("a result of exactly the limit starts %.80q", got)
		}
	})
}

func TestByteLimit(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f *fixture) {
		long := func(n int) string {
			return fmt.Sprintf(f.pick(byEngine{"printf('%%.%dc', 'x')", "repeat('x', %d)", "repeat('x', %d)"}), n) + " AS s"
		}
		got := f.query(f.endless(long(300_000)))
		wantParts(t, got, "First 3 rows only")
		if len(got) > maxBytes {
			t.Errorf("the result has %d bytes", len(got))
		}
		f.wantError("One row alone", "query", "SELECT "+long(2*maxBytes))
		if f.engine != engineMySQL { // whose server has a lower limit of its own
			f.wantError("substr()", "query", "SELECT "+long(40*maxBytes))
		}
		if f.engine == engineSQLite {
			f.wantError("needs more memory", "query", "SELECT randomblob(900000000)")
		}
		f.wantRows("2", "SELECT count(*) FROM t")
	})
}

func TestTimeoutStopsTheDatabase(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f *fixture) {
		sum := f.endless("sum(a.i + b.i)")
		for name, sql := range map[string]string{"query": sum, "execute": "DELETE FROM t; " + sum} {
			ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
			text, _ := f.call(ctx, name, f.args(sql))
			cancel()
			wantParts(t, text, "was stopped", "tool_timeout_sec")
			f.waitUntilIdle(t)
			f.wantRows("2", "SELECT count(*) FROM t")
		}
	})
}

func TestSeesOtherConnectionsCommits(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f *fixture) {
		reader := open(t, Options{DSN: f.dsn})
		reader.wantRows("1\tone", "SELECT * FROM t WHERE id = 1")
		f.execute("UPDATE t SET name = 'new'")
		f.execute("ALTER TABLE t ADD COLUMN extra integer")
		reader.wantRows("1\tnew\tNULL", "SELECT * FROM t WHERE id = 1")
	})
}

func TestNoStatePassesBetweenCalls(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f *fixture) {
		f.execute("CREATE TEMPORARY TABLE scratch (i integer)")
		f.wantError("scratch", "execute", "SELECT * FROM scratch")
		switch f.engine {
		case engineSQLite:
			f.wantError("refused", "query", "PRAGMA case_sensitive_like = 1")
			f.wantRows("1", "SELECT 'a' LIKE 'A'")
		case enginePostgres:
			f.query("SELECT set_config('search_path', 'nowhere', false), pg_advisory_lock(7)")
			f.wantRows("2", "SELECT count(*) FROM t")
			open(t, Options{DSN: f.dsn}).wantRows("t", "SELECT pg_try_advisory_lock(7)")
		case engineMySQL:
			f.query("SELECT @left := 1")
			f.wantRows("1", "SELECT @left IS NULL")
		}
	})
}

func TestConcurrentCalls(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, f *fixture) {
		var calls sync.WaitGroup
		for i := range 2 * maxSessions {
			calls.Go(func() {
				id := fmt.Sprint(i + 10)
				f.execute("INSERT INTO t (id) VALUES (?)", id)
				f.wantRows(id, "SELECT id FROM t WHERE id = ?", id)
			})
		}
		calls.Wait()
	})
}

func TestReconnectsAfterTheServerHangsUp(t *testing.T) {
	on(t, func(_ *testing.T, f *fixture) {
		f.succeed("schema", schemaArgs{}) // which leaves a connection open
		sessions := f.admin.execute(f.pick(byEngine{
			postgres: "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = ?",
			mysql:    "SELECT max(id) FROM information_schema.processlist WHERE user = ?",
		}), `"`+f.name+`"`)
		if f.engine == engineMySQL {
			f.admin.execute("KILL " + sessions[strings.LastIndexByte(sessions, '\n')+1:])
		}
		f.wantRows("1", "SELECT 1")
	}, enginePostgres, engineMySQL)
}

func TestErrorInALateRowFailsTheQuery(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, f *fixture) {
		f.wantError("", "query", "SELECT abs(-9223372036854775806 - id) FROM t ORDER BY id")
		f.wantRows("2", "SELECT count(*) FROM t")
	})
}

func TestBadSQL(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, f *fixture) {
		f.wantError("no statement", "query", " \n")
		f.wantError("NUL", "execute", "DELETE FROM t\x00 WHERE id = 1")
		f.wantError("syntax", "query", "SELEC 1")
		f.wantError("Send one", "query", "SELECT 1; SELECT 2")
	})
}
