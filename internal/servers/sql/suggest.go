package sql

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/text"
)

const (
	maxOffered  = 30 // names that are listed when none is near
	maxSearched = 8  // tables of one statement whose columns are looked up
)

// suggest adds real names to an error about an unknown table or column. A
// failure to look them up leaves the error as it was.
func (db *database) suggest(ctx context.Context, sql string, err error) error {
	table, column := capture(db.noTable, err), capture(db.noColumn, err)
	if table == "" && column == "" {
		return err
	}
	relations, lookupErr := db.relations(ctx)
	if lookupErr != nil {
		return err
	}
	if column != "" {
		return fmt.Errorf("%w%s", err, offer(column, db.columnsIn(ctx, sql, relations), "columns"))
	}
	return fmt.Errorf("%w%s", err, offer(table, namesOf(relations), "tables"))
}

func capture(pattern string, err error) string {
	match := regexp.MustCompile(pattern).FindStringSubmatch(err.Error())
	if match == nil {
		return ""
	}
	return lastPart(match[1])
}

// lastPart returns a name without its qualifiers and quotes.
func lastPart(name string) string { return unquoted(name[strings.LastIndexByte(name, '.')+1:]) }

// columnsIn returns the columns of the relations that sql names.
func (db *database) columnsIn(ctx context.Context, sql string, relations []relation) []string {
	named := slices.DeleteFunc(relations, func(r relation) bool {
		found, _ := regexp.MatchString(`(?i)(^|\W)`+regexp.QuoteMeta(lastPart(r.name))+`(\W|$)`, sql)
		return !found
	})
	var columns []string
	for _, r := range named[:min(len(named), maxSearched)] {
		definitions, _ := db.definitions(ctx, r.name)
		for _, column := range definitions[r.name].columns {
			if !slices.Contains(columns, column) {
				columns = append(columns, column)
			}
		}
	}
	return columns
}

// offer returns a sentence that points from a wrong name to the known ones.
func offer(name string, known []string, kind string) string {
	if near := text.Suggest(name, known); near != "" {
		return near
	}
	if len(known) == 0 || len(known) > maxOffered {
		return " The schema tool lists the " + kind + "."
	}
	return " Known " + kind + ": " + strings.Join(known, ", ") + "."
}
