// Package sql is the built-in server for a SQLite, PostgreSQL or MySQL database.
//
// A [dialect] holds all that differs between the engines. Its sessions run one
// statement at a time and give every value as text, which a [table] lays out.
package sql

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/tool"
)

// Options configure a server.
type Options struct {
	// DSN is the path of a SQLite file, or a postgres:// or mysql:// URL.
	DSN string
	// Write adds the execute tool.
	Write bool
	// Private lists the files and folders of Patchbay's own state, which DSN may not open.
	Private []string
}

const schemaURI = "sql://schema"

// New returns the server. It does no I/O: the first call connects.
func New(opts Options) (*tool.Server, error) {
	d, err := dialectOf(opts)
	if err != nil {
		return nil, err
	}
	db := &database{d, newPool(d.connect)}
	s := tool.NewServer("sql", "A "+d.name+" database. Read its schema before you write SQL.")
	s.OnClose(db.close)

	tool.Add(s, tool.Spec{
		Name: "schema",
		Description: "Show the database's tables with their columns, keys, indexes and comments. " +
			"Use it before writing SQL. A large database lists only names.",
		ReadOnly: true,
	}, func(ctx context.Context, in schemaArgs) (string, error) { return db.schema(ctx, in.Table) })
	tool.Add(s, tool.Spec{
		Name: "query",
		Description: fmt.Sprintf("Run one read-only %s statement. Use it to look up, count or analyse data. "+
			"params fill %s placeholders. Returns at most %d tab-separated rows or %s.",
			d.name, d.placeholders, maxRows, text.Size(maxBytes)),
		ReadOnly: true,
	}, db.query)
	if opts.Write {
		tool.Add(s, tool.Spec{
			Name: "execute",
			Description: fmt.Sprintf("Change data or tables with %s statements, in one transaction. "+
				"Use it for INSERT, UPDATE, DELETE and DDL. params fill %s placeholders of a single statement.",
				d.name, d.placeholders),
			Destructive: true,
		}, db.execute)
	}

	tool.AddResource(s, tool.Resource{
		URI: schemaURI, Name: "schema", Description: "The database's tables.", MIMEType: "text/plain",
	}, db.schemaResource)
	tool.AddResource(s, tool.Resource{
		URI: schemaURI + "/{table}", Name: "table", Description: "One table's columns, keys and indexes.", MIMEType: "text/plain",
	}, db.schemaResource)
	return s, nil
}

// A database answers the server's calls.
type database struct {
	dialect
	*pool
}

type schemaArgs struct {
	Table string `json:"table,omitempty" jsonschema:"one table to show in full"`
}

type statementArgs struct {
	SQL    string           `json:"sql" jsonschema:"SQL to run"`
	Params []jsontext.Value `json:"params,omitempty" jsonschema:"the values, in order"`
}

func (db *database) query(ctx context.Context, in statementArgs) (string, error) {
	var rows table
	if _, err := db.runGiven(ctx, in, reading, &rows); err != nil {
		return "", err
	}
	if rows.cut && rows.count == 0 {
		return "", rowTooLarge()
	}
	return rows.String(), nil
}

func (db *database) execute(ctx context.Context, in statementArgs) (string, error) {
	var rows table
	changed, err := db.runGiven(ctx, in, writing, &rows)
	if err != nil {
		return "", err
	}
	summary := "Committed."
	if changed >= 0 {
		summary += " " + text.Count(int(changed), "row") + " changed."
	}
	if rows.text == nil {
		return summary, nil
	}
	return summary + "\n" + rows.String(), nil
}

// runGiven runs a caller's SQL.
func (db *database) runGiven(ctx context.Context, in statementArgs, m mode, rows *table) (int64, error) {
	sql := strings.TrimPrefix(in.SQL, "\ufeff")
	switch {
	case strings.TrimSpace(sql) == "":
		return 0, errNoStatement
	case strings.ContainsRune(sql, 0): // an engine may stop there, and run a DELETE without its WHERE
		return 0, errors.New("The SQL holds a NUL character. Remove it, or pass that value in params.")
	}
	changed, err := db.run(ctx, statement{sql, in.Params, m}, rows)
	if err != nil {
		return 0, db.suggest(ctx, sql, err)
	}
	return changed, nil
}

func (db *database) schemaResource(ctx context.Context, uri string) (tool.Content, error) {
	name, err := url.PathUnescape(strings.TrimPrefix(strings.TrimPrefix(uri, schemaURI), "/"))
	if err != nil {
		return tool.Content{}, err
	}
	schema, err := db.schema(ctx, name)
	return tool.Text(schema), err
}
