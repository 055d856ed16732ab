package sql

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
)

// maxDescribed is how many tables are described at once. More are only named.
const maxDescribed = 40

// A relation is a table or a view.
type relation struct {
	name, qualified, comment string
}

// A definition is what the catalog says of one relation.
type definition struct {
	columns, lines []string
}

// schema describes the named table, or the whole database if name is empty.
func (db *database) schema(ctx context.Context, name string) (string, error) {
	relations, err := db.relations(ctx)
	if err != nil {
		return "", err
	}
	var lines []string
	var definitions map[string]definition
	switch {
	case name != "":
		r, ok := find(relations, name)
		if !ok {
			return "", fmt.Errorf("There is no table %q.%s", text.Clip(name, 200), offer(name, namesOf(relations), "tables"))
		}
		relations = []relation{r}
		definitions, err = db.definitions(ctx, r.name)
	case len(relations) > maxDescribed:
		lines = []string{fmt.Sprintf("%s, %d tables. Pass one as table to see its columns.", db.name, len(relations))}
	default:
		lines = []string{db.name + ", " + text.Count(len(relations), "table")}
		definitions, err = db.definitions(ctx, "")
	}
	if err != nil {
		return "", err
	}
	for _, r := range relations {
		lines = append(lines, commented(r.name, r.comment))
		for _, line := range definitions[r.name].lines {
			lines = append(lines, "  "+line)
		}
	}
	return strings.Join(lines, "\n"), nil
}

func commented(line, comment string) string {
	if comment == "" {
		return line
	}
	return line + " -- " + text.OneLine(comment)
}

// find prefers an exact name, since two tables can differ only in case.
func find(relations []relation, name string) (relation, bool) {
	same := func(a, b string) bool { return a == b }
	sameUnquoted := func(a, b string) bool { return unquoted(a) == unquoted(b) }
	sameFolded := func(a, b string) bool { return strings.EqualFold(unquoted(a), unquoted(b)) }
	for _, equal := range []func(a, b string) bool{same, sameUnquoted, sameFolded} {
		for _, r := range relations {
			if equal(r.name, name) || equal(r.qualified, name) {
				return r, true
			}
		}
	}
	return relation{}, false
}

func unquoted(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(name, `"`, ""), "`", "")
}

func namesOf(relations []relation) []string {
	names := make([]string, len(relations))
	for i, r := range relations {
		names[i] = r.name
	}
	return names
}

func (db *database) relations(ctx context.Context) ([]relation, error) {
	var rows records
	if _, err := db.run(ctx, statement{sql: db.tables, mode: inspecting}, &rows); err != nil {
		return nil, err
	}
	relations := make([]relation, len(rows))
	for i, row := range rows {
		relations[i] = relation{name: row[0], qualified: row[1], comment: row[2]}
	}
	return relations, nil
}

// definitions returns the named relation's definition, or all if name is empty.
func (db *database) definitions(ctx context.Context, name string) (map[string]definition, error) {
	found := map[string]definition{}
	for _, query := range db.describe {
		var rows records
		if _, err := db.run(ctx, statement{query, []jsontext.Value{rawjson.Quote(name)}, inspecting}, &rows); err != nil {
			return nil, err
		}
		for _, row := range rows {
			relation, column, line, comment := row[0], row[1], row[2], row[3]
			d := found[relation]
			if column != "" {
				d.columns = append(d.columns, column)
			}
			if line != "" {
				d.lines = append(d.lines, commented(line, comment))
			}
			found[relation] = d
		}
	}
	return found, nil
}

// records keeps a whole result, with "" for NULL.
type records [][]string

func (r *records) start([]string) { *r = nil }

func (r *records) add(cells [][]byte) bool {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = string(cell)
	}
	*r = append(*r, row)
	return true
}
