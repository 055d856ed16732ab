package sql

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/testpeer"
	"github.com/patchbay/patchbay/tool"
)

const (
	engineSQLite   = "sqlite"
	enginePostgres = "postgres"
	engineMySQL    = "mysql"
)

// testPassword needs escaping in a URL.
const testPassword = "p@ss/w:rd #1?+%"

// A fixture is a new database that holds the table t, with the rows (1, 'one') and (2, 'two').
type fixture struct {
	*client        // a writing server, as an account that owns the database and nothing more
	engine  string // one of the constants above
	name    string // of the database and of its owner
	dsn     string // the owner's
	admin   *client
}

// byEngine holds a text for each engine.
type byEngine struct{ sqlite, postgres, mysql string }

func (f *fixture) pick(b byEngine) string {
	return map[string]string{engineSQLite: b.sqlite, enginePostgres: b.postgres, engineMySQL: b.mysql}[f.engine]
}

// oracleMySQL reports whether the server is MySQL itself, not MariaDB.
func (f *fixture) oracleMySQL() bool {
	return f.engine == engineMySQL && !strings.Contains(f.query("SELECT VERSION()"), "MariaDB")
}

func onEachEngine(t *testing.T, test func(*testing.T, *fixture)) {
	on(t, test, engineSQLite, enginePostgres, engineMySQL)
}

func on(t *testing.T, test func(*testing.T, *fixture), engines ...string) {
	t.Parallel()
	for _, engine := range engines {
		t.Run(engine, func(t *testing.T) { test(t, newFixture(t, engine)) })
	}
}

func newFixture(tb testing.TB, engine string) *fixture {
	f := &fixture{engine: engine, name: "test_" + strings.ToLower(rand.Text()[:12])}
	switch engine {
	case engineSQLite:
		f.dsn = filepath.Join(tb.TempDir(), "a b?#.db")
		if os.PathSeparator == '\\' {
			f.dsn = filepath.Join(tb.TempDir(), "a b#.db")
		}
		if err := os.WriteFile(f.dsn, nil, 0o600); err != nil {
			tb.Fatal(err)
		}
	case enginePostgres:
		f.createOnServer(tb, testpeer.Env(tb, "PATCHBAY_TEST_POSTGRES"),
			[]string{"CREATE ROLE NAME LOGIN PASSWORD '" + testPassword + "'", "CREATE DATABASE NAME OWNER NAME"},
			[]string{"DROP DATABASE NAME WITH (FORCE)", "DROP ROLE NAME"})
	case engineMySQL:
		f.createOnServer(tb, testpeer.Env(tb, "PATCHBAY_TEST_MYSQL"),
			[]string{"CREATE USER NAME IDENTIFIED BY '" + testPassword + "'", "CREATE DATABASE NAME", "GRANT ALL ON NAME.* TO NAME"},
			[]string{"DROP DATABASE NAME", "DROP USER NAME"})
	}
	f.client = open(tb, Options{DSN: f.dsn, Write: true})
	f.execute("CREATE TABLE t (id integer PRIMARY KEY, name varchar(50))")
	f.execute("INSERT INTO t VALUES (1, 'one'), (2, 'two')")
	return f
}

func (f *fixture) createOnServer(tb testing.TB, adminDSN string, create, drop []string) {
	run := func(statements []string) {
		for _, sql := range statements {
			administer(tb, adminDSN, strings.ReplaceAll(sql, "NAME", f.name))
		}
	}
	run(create)
	tb.Cleanup(func() { run(drop) })
	u, err := url.Parse(adminDSN)
	if err != nil {
		tb.Fatal(err)
	}
	u.Path = "/" + f.name
	f.admin = open(tb, Options{DSN: u.String(), Write: true})
	u.User = url.UserPassword(f.name, testPassword)
	f.dsn = u.String()
}

// administer runs a statement outside any transaction, as CREATE DATABASE needs.
func administer(tb testing.TB, dsn, sql string) {
	tb.Helper()
	ctx := context.Background() // a test's own has ended when it cleans up
	d, err := dialectOf(Options{DSN: dsn})
	if err != nil {
		tb.Fatal(err)
	}
	s, err := d.connect(ctx, writing)
	if err != nil {
		tb.Fatal(err)
	}
	defer s.close()
	switch s := s.(type) {
	case *postgresSession:
		err = s.exec(ctx, sql)
	case *mysqlSession:
		err = s.exec(ctx, sql)
	}
	if err != nil {
		tb.Fatalf("%s: %v", sql, err)
	}
}

// A client calls one server's tools.
type client struct {
	tb     testing.TB
	dsn    string
	server *tool.Server
}

func open(tb testing.TB, opts Options) *client {
	tb.Helper()
	server, err := New(opts)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = server.Close() })
	return &client{tb, opts.DSN, server}
}

func (c *client) call(ctx context.Context, name string, args any) (text string, failed bool) {
	c.tb.Helper()
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second) // as the gateway would, for a statement that runs away
	defer cancel()
	raw, err := c.server.Handle(ctx, &tool.Request{Method: "tools/call", Name: name, Arguments: rawjson.Of(args)})
	var result struct {
		Content []struct {
			Text string `json:"text"`
		} `json:"content"`
		IsError bool `json:"isError"`
	}
	if err != nil || rawjson.Decode(raw.JSON(), &result) != nil {
		c.tb.Fatalf("%s gave %s, %v", name, raw.JSON(), err)
	}
	return result.Content[0].Text, result.IsError
}

// args takes each parameter as JSON. It numbers the placeholders for PostgreSQL.
func (c *client) args(sql string, params ...string) statementArgs {
	args := statementArgs{SQL: sql}
	for i, param := range params {
		args.Params = append(args.Params, jsontext.Value(param))
		if strings.HasPrefix(c.dsn, enginePostgres) {
			args.SQL = strings.Replace(args.SQL, "?", fmt.Sprintf("$%d", i+1), 1)
		}
	}
	return args
}

func (c *client) succeed(name string, args any) string {
	c.tb.Helper()
	text, failed := c.call(c.tb.Context(), name, args)
	if failed {
		c.tb.Fatalf("%s %s failed: %s", name, rawjson.Of(args), text)
	}
	return text
}

func (c *client) query(sql string, params ...string) string {
	c.tb.Helper()
	return c.succeed("query", c.args(sql, params...))
}

func (c *client) execute(sql string, params ...string) string {
	c.tb.Helper()
	return c.succeed("execute", c.args(sql, params...))
}

// wantRows checks the lines that follow a result's count and header.
func (c *client) wantRows(want, sql string, params ...string) {
	c.tb.Helper()
	lines := strings.Split(c.query(sql, params...), "\n")
	if got := strings.Join(lines[2:], "\n"); got != want {
		c.tb.Errorf("%s\n got %q\nwant %q", sql, got, want)
	}
}

// wantError checks that a statement fails with a message that holds want, and returns the message.
func (c *client) wantError(want, name, sql string, params ...string) string {
	c.tb.Helper()
	text, failed := c.call(c.tb.Context(), name, c.args(sql, params...))
	if !failed || !strings.Contains(text, want) {
		c.tb.Errorf("%s %q\n got %.300q (failed: %t)\nwant an error with %q", name, sql, text, failed, want)
	}
	return text
}

func wantParts(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			tb.Errorf("%q is missing from:\n%.2000s", part, text)
		}
	}
}
