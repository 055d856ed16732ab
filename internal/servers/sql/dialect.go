package sql

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"
)

// A dialect is one engine, set up for one database.
type dialect struct {
	name         string
	placeholders string // as a model should write them
	connect      func(context.Context, mode) (session, error)

	// tables selects each table's name as SQL needs it, its qualified name and its comment.
	tables string
	// describe's queries take a table's name, or "" for all. They select the
	// table's name, a column's name or NULL, a line to show or NULL, and a comment.
	describe []string
	// noTable and noColumn are patterns that capture an unknown name from an error.
	noTable, noColumn string
}

// A mode says whose statement is run, and what it may do.
type mode int

const (
	inspecting mode = iota // one of a dialect's own queries
	reading                // a caller's, which the engine must keep from writing
	writing                // a caller's, which is committed
)

type statement struct {
	sql    string
	params []jsontext.Value
	mode   mode
}

// A session is one connection, used by one call at a time. One that is opened
// for writing runs a single call; any other serves both of the other modes.
type session interface {
	// run sends a statement's rows to out, and returns how many rows it changed,
	// or -1 if the engine does not say. When ctx ends, or out is full and nothing
	// is being written, the engine stops too. The error wraps errStale if
	// the session no longer reaches the database, and the statement was not started.
	run(ctx context.Context, st statement, out sink) (changed int64, err error)
	// reset drops all that a call left behind, and reports whether it could.
	reset(ctx context.Context) bool
	close()
}

// A sink receives rows.
type sink interface {
	// start begins a result, in place of any earlier one.
	start(columns []string)
	// add takes a row, in which nil is NULL, and reports whether it has room for
	// another. The cells are valid only during the call.
	add(cells [][]byte) bool
}
