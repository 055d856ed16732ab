package sql

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/tool"
)

func (f *fixture) createOrders() {
	f.execute(fmt.Sprintf(`CREATE TABLE orders (id integer PRIMARY KEY, customer_id integer NOT NULL, total numeric(10,2) DEFAULT 5 %s,
		FOREIGN KEY (customer_id) REFERENCES t(id)) %s`,
		f.pick(byEngine{sqlite: "/* in euros */", mysql: "COMMENT 'in euros'"}),
		f.pick(byEngine{postgres: "; COMMENT ON COLUMN orders.total IS 'in euros'; COMMENT ON TABLE orders IS 'one a sale'", mysql: "COMMENT 'one a sale'"})))
	f.execute("CREATE UNIQUE INDEX by_total ON orders (total, id)")
	f.execute("CREATE VIEW large AS SELECT * FROM orders WHERE total > 100")
}

func TestSchema(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f *fixture) {
		f.createOrders()
		orders := f.succeed("schema", schemaArgs{"orders"})
		wantParts(t, orders, "customer_id int", "NOT NULL", "(10,2) DEFAULT 5", "in euros", "PRIMARY KEY",
			"FOREIGN KEY (customer_id) REFERENCES t(id)", "UNIQUE INDEX by_total", "(total, id)",
			f.pick(byEngine{postgres: "orders -- one a sale", mysql: "orders -- one a sale"}))
		wantParts(t, f.succeed("schema", schemaArgs{}), "3 tables", orders, "\nlarge", "\nt\n")
		wantParts(t, f.succeed("schema", schemaArgs{"large"}), "customer_id")
		for _, name := range []string{"ORDERS", `"orders"`, f.pick(byEngine{"main", "public", f.name}) + ".orders"} {
			if got := f.succeed("schema", schemaArgs{name}); got != orders {
				t.Errorf("%s gave:\n%s", name, got)
			}
		}
		for uri, want := range map[string]string{"sql://schema": "3 tables", "sql://schema/orders": "in euros"} {
			got, err := f.server.Handle(t.Context(), &tool.Request{Method: "resources/read", Name: uri})
			if err != nil {
				t.Fatal(err)
			}
			wantParts(t, string(got.JSON()), want)
		}
	})
}

func TestSchemaOfOddNames(t *testing.T) {
	on(t, func(t *testing.T, f *fixture) {
		f.execute(`CREATE SCHEMA sales; CREATE TABLE sales."T's" (a int); CREATE TABLE "T" ("B c" int)`)
		wantParts(t, f.succeed("schema", schemaArgs{"sales.T's"}), "a integer")
		wantParts(t, f.succeed("schema", schemaArgs{"T"}), `"B c" integer`)
		wantParts(t, f.succeed("schema", schemaArgs{"t"}), "name character")
	}, enginePostgres)
}

func TestLargeSchemaListsNames(t *testing.T) {
	f := newFixture(t, engineSQLite)
	var script strings.Builder
	for i := range maxDescribed {
		fmt.Fprintf(&script, "CREATE TABLE extra%d (i);", i)
	}
	f.execute(script.String())
	got := f.succeed("schema", schemaArgs{})
	wantParts(t, got, "41 tables. Pass one as table", "\nextra39\n")
	if strings.Contains(got, "CREATE") {
		t.Errorf("tables are described:\n%s", got)
	}
}

func TestUnknownNamesSuggestRealOnes(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f *fixture) {
		f.createOrders()
		f.wantError("Did you mean orders?", "query", "SELECT * FROM ordres")
		f.wantError("Known tables: large, orders, t.", "query", "SELECT * FROM zzz")
		wantParts(t, f.wantError("customr_id", "query", "SELECT o.customr_id FROM orders o"), "customer_id")
		f.wantError("Known columns: id, customer_id, total.", "query", "SELECT zzzzzz FROM orders")
		f.wantError("Did you mean total?", "execute", "INSERT INTO orders (totl) VALUES (1)")
		text, _ := f.call(t.Context(), "schema", schemaArgs{"order"})
		wantParts(t, text, "Did you mean orders?")
	})
}

var update = flag.Bool("update", false, "rewrite the snapshots")

func TestDefinitions(t *testing.T) {
	// DBHub 2.1.0's two tools on SQLite, as compact JSON: in whole, and less what a model does not see.
	const peerBytes, peerModelBytes = 1468, 1185
	for name, dsn := range map[string]string{engineSQLite: "a.db", enginePostgres: "postgres:///a", engineMySQL: "mysql:///a"} {
		list, err := open(t, Options{DSN: dsn, Write: true}).server.Handle(t.Context(), &tool.Request{Method: "tools/list"})
		if err != nil {
			t.Fatal(err)
		}
		tools := rawjson.Object(list).Get("tools")
		whole, seen := len(tools), len(tools)
		for _, definition := range rawjson.AsArray(tools) {
			whole += len("sql_")
			seen += len("sql_") - len(`,"annotations":`) - len(rawjson.AsObject(definition).Get("annotations"))
		}
		if whole >= peerBytes || seen >= peerModelBytes {
			t.Errorf("%s: the definitions take %d bytes, and %d for a model", name, whole, seen)
		}
		t.Log(name, whole, seen)

		got, file := string(rawjson.Indent(tools))+"\n", "testdata/"+name+".json"
		if *update {
			if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, _ := os.ReadFile(file); got != strings.ReplaceAll(string(want), "\r", "") {
			t.Errorf("%s is out of date; run with -update. The definitions are:\n%s", file, got)
		}
	}
}
