package e2e

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/patchbay/patchbay/internal/model/modeltest"
)

// A sampleStore is a site whose store the test can reach too.
type sampleStore struct {
	*site
	engine string
	db     *sql.DB
}

// sampleTools are those that the samples' server had last.
const sampleTools = `[{"name":"lines","description":"Returns numbered lines.","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}},
{"name":"destroy","inputSchema":{"type":"object"},"annotations":{"destructiveHint":true}}]`

func newSampleStore(t *testing.T, engine string) sampleStore {
	s := sampleStore{site: newSite(t, ""), engine: engine}
	driver, address, config := "sqlite3", filepath.Join(s.dir, "patchbay.db"), "record.keep_days = 0\n"
	if engine == "postgres" {
		driver, address = "pgx", newDatabase(t)
		config += fmt.Sprintf("store = %q\n", address)
	}
	s.write("config.toml", config+oneFixture+`args = ["-tools", "${SITE}/tools.json"]`+"\n")
	s.write("tools.json", sampleTools)
	var err error
	s.db, err = sql.Open(driver, address)
	check(t, err)
	s.db.SetMaxIdleConns(0)
	t.Cleanup(func() { _ = s.db.Close() })
	return s
}

func (s sampleStore) exec(statements string, args ...any) {
	s.t.Helper()
	_, err := s.db.ExecContext(s.t.Context(), statements, args...)
	check(s.t, err)
}

// rows returns the rows of a query as text, sorted.
func (s sampleStore) rows(query string) (all []string) {
	s.t.Helper()
	rows, err := s.db.QueryContext(s.t.Context(), query)
	check(s.t, err)
	defer rows.Close()
	columns, _ := rows.Columns()
	for rows.Next() {
		values, into := make([]string, len(columns)), make([]any, len(columns))
		for i := range values {
			into[i] = &values[i]
		}
		check(s.t, rows.Scan(into...))
		all = append(all, strings.Join(values, "|"))
	}
	check(s.t, rows.Err())
	slices.Sort(all)
	return all
}

func (s sampleStore) content() map[string][]string {
	tables := `SELECT name FROM sqlite_schema WHERE type = 'table'`
	if s.engine == "postgres" {
		tables = `SELECT tablename FROM pg_tables WHERE schemaname = 'public'`
	}
	content := map[string][]string{}
	for _, table := range s.rows(tables) {
		content[table] = s.rows("SELECT * FROM " + table)
	}
	return content
}

func (s sampleStore) format() string { return s.rows(`SELECT MAX(version) FROM format`)[0] }

// load fills the store from a sample, as if it had just been made at this site, and returns the sample.
func (s sampleStore) load(format string) string {
	dump, err := os.ReadFile(filepath.Join("testdata", "store", s.engine+"-"+format+".sql"))
	check(s.t, err)
	s.exec(string(dump))
	s.exec(`UPDATE pages SET expires = 2 * expires; UPDATE approvals SET expires = 2 * expires`)
	s.exec(`UPDATE pins SET config = $1 WHERE config <> ''`, filepath.Join(s.dir, "config.toml"))
	return string(dump)
}

func onBothEngines(t *testing.T, test func(t *testing.T, engine string)) {
	t.Parallel()
	for _, engine := range []string{"sqlite", "postgres"} {
		t.Run(engine, func(t *testing.T) { test(t, engine) })
	}
}

// A new migration fails this test until testdata/store has samples of its format, and the docs name it.
func TestTodaysStoreFormatHasAFullSample(t *testing.T) {
	onBothEngines(t, func(t *testing.T, engine string) {
		fresh, sample := newSampleStore(t, engine), newSampleStore(t, engine)
		fresh.run("log")
		sample.load(fresh.format())
		content := sample.content()
		for table := range fresh.content() {
			if len(content[table]) == 0 {
				t.Errorf("the sample has no row in %s", table)
			}
		}
		manual, err := os.ReadFile("../docs/config.md")
		check(t, err)
		matches(t, string(manual), `format version is `+fresh.format()+`\b`)
	})
}

func TestStoredSamplesOpenWhole(t *testing.T) {
	onBothEngines(t, func(t *testing.T, engine string) {
		fresh := newSampleStore(t, engine)
		fresh.run("log")
		samples, _ := filepath.Glob(filepath.Join("testdata", "store", engine+"-*.sql"))
		if len(samples) < 2 {
			t.Fatalf("the samples are %q", samples)
		}
		for _, file := range samples {
			format := find(t, file, `(\d+)\.sql$`)
			t.Run(format, func(t *testing.T) {
				s := newSampleStore(t, engine)
				dump, before := s.load(format), s.content()
				s.run("token", "list")
				matches(t, s.format(), "^"+fresh.format()+"$")
				after := s.content()
				for table, rows := range before {
					if table != "format" && !slices.Equal(rows, after[table]) {
						t.Errorf("%s had %q, and now has %q", table, rows, after[table])
					}
				}
				s.useEveryTable(dump)
			})
		}
	})
}

// useEveryTable reads what a sample holds through the commands, and adds to it.
func (s sampleStore) useEveryTable(dump string) {
	t := s.t
	matches(t, s.run("log"), `cli +ok .* f_lines {"n":1,"text":"it's 汉"}`)
	matches(t, s.run("log", "--errors"), `unconfirmed .* f_destroy {"n":7}`)
	matches(t, s.run("log", "--server", "f"), `Ready to serve`)
	matches(t, s.run("call", "patchbay_more", "ref="+s.rows(`SELECT ref FROM pages`)[0], "offset=1000"), `line 130 汉`)
	matches(t, s.run("tools", "f_lines"), `(?m)^-.*"Returns lines\."`)
	s.run("approve", "--yes", find(t, s.run("approve"), `(?m)^(\w+) .*f_destroy`))
	lacks(t, s.run("approve"), "f_destroy")
	s.run("call", "f_destroy", "--yes")
	matches(t, s.run("log", "--tool", "f_destroy"), `(?s)unconfirmed.* ok `)

	model := modeltest.Start(t, "holds Remember the word 汉字.\nsay I do.")
	s.write("config.toml", s.read("config.toml")+fmt.Sprintf("[model]\nname = %q\nbase_url = %q\napi_key = %q", modeltest.Model, model.URL, modeltest.Key))
	matches(t, s.run("ask", "--continue", "Do you?"), `^I do\.$`)

	url, _ := s.serveHTTP()
	members := []member{s.member(url, "bob")}
	if strings.Contains(dump, "pbt_") {
		matches(t, s.run("token", "list"), `alice +support`)
		members = append(members, member{t, url, find(t, dump, `pbt_\w+`)})
	}
	for _, m := range members {
		matches(t, m.call("f_lines", `{"n":1}`), `^line 1 汉$`)
	}
}

func TestANewerStoreIsRefusedAndLeftAlone(t *testing.T) {
	onBothEngines(t, func(t *testing.T, engine string) {
		s := newSampleStore(t, engine)
		s.run("call", "f_lines", "n=1")
		known := s.format()
		s.exec(`INSERT INTO format VALUES (999)`)
		before, file := fmt.Sprint(s.content()), s.read("patchbay.db")
		for command, want := range map[string]int{"log": 1, "token create bob": 1, "approve": 1, "call f_destroy --yes": 3, "call f_lines n=1": 0} {
			out, code := s.try(strings.Fields(command)...)
			matches(t, out, `newer Patchbay \(format 999; this one knows up to `+known+`\)\. Upgrade Patchbay`)
			if code != want {
				t.Errorf("%s ended with %d, want %d", command, code, want)
			}
		}
		lacks(t, s.read("journal"), `"destroy"`)
		if fmt.Sprint(s.content()) != before || s.read("patchbay.db") != file {
			t.Error("the store has changed")
		}
	})
}
