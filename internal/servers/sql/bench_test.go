package sql

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/tool"
)

// createLarge makes the table b, a batch of rows at a time.
func (f *fixture) createLarge(rows int) {
	const batch = 100_000
	f.createHundred()
	f.execute("CREATE TABLE b (id integer PRIMARY KEY, name text, city text, score double precision)")
	for first := 0; first < rows; first += batch {
		f.execute(fmt.Sprintf(`INSERT INTO b SELECT i, concat('name', i), concat('city', i %% 50), i %% 997 / 10.0
			FROM (SELECT %d + x.i * 10000 + y.i * 100 + z.i AS i FROM n x, n y, n z WHERE x.i < 10) numbers ORDER BY i`, first))
	}
}

func BenchmarkQuery(b *testing.B) {
	for _, engine := range []string{engineSQLite, enginePostgres, engineMySQL} {
		b.Run(engine, func(b *testing.B) {
			f := newFixture(b, engine)
			f.createLarge(100_000)
			for _, c := range []struct{ name, sql string }{
				{"key", "SELECT * FROM b WHERE id = 4242"},
				{"100rows", "SELECT * FROM b LIMIT 100"},
				{"cut", "SELECT * FROM b"},
				{"group", "SELECT city, avg(score) FROM b GROUP BY city"},
			} {
				b.Run(c.name, func(b *testing.B) { f.benchmark(b, "query", f.args(c.sql)) })
			}
			b.Run("schema", func(b *testing.B) { f.benchmark(b, "schema", schemaArgs{}) })
		})
	}
}

func BenchmarkScript(b *testing.B) {
	for _, n := range []int{2000, 20000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			f := newFixture(b, engineSQLite)
			f.benchmark(b, "execute", f.args(strings.Repeat("UPDATE t SET name = 'a name of some length' WHERE id = 1;\n", n)))
		})
	}
}

func (c *client) benchmark(b *testing.B, name string, args any) {
	request := &tool.Request{Method: "tools/call", Name: name, Arguments: rawjson.Of(args), Checked: true}
	b.ReportAllocs()
	for b.Loop() {
		if result, err := c.server.Handle(b.Context(), request); err != nil || bytes.Contains(result.JSON(), []byte("isError")) {
			b.Fatal(string(result.JSON()), err)
		}
	}
}
