package audit

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/patchbay/patchbay/internal/store"
)

const (
	columns   = `time, who, door, method, server, tool, decision, outcome, size, duration, in_server, error, arguments, given`
	insert    = `INSERT INTO calls (` + columns + `) VALUES ` + row
	row       = `(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`
	rowValues = 14
)

func (r *Record) appendValues(values []any) []any {
	return append(values, r.Time.UnixMicro(), r.User, r.Door, r.Method, r.Server, r.Tool, r.Decision, r.Outcome,
		r.Size, r.Duration, r.InServer, r.Error, r.Arguments, r.Given)
}

func (rec *Recorder) write(ctx context.Context, batch []entry) (err error) {
	insertMany := insert + strings.Repeat(", "+row, rowsAtOnce-1)
	var values []any
	flush := func() {
		if len(values) == rowsAtOnce*rowValues && err == nil {
			_, err = rec.store.Exec(ctx, insertMany, values...)
		} else {
			for i := 0; i < len(values) && err == nil; i += rowValues {
				_, err = rec.store.Exec(ctx, insert, values[i:i+rowValues]...)
			}
		}
		values = values[:0]
	}
	for _, e := range batch {
		switch r := e.call; {
		case r == nil:
			_, err = rec.store.Exec(ctx, `INSERT INTO server_log (time, who, server, line) VALUES (?, ?, ?, ?)`,
				e.line.Time.UnixMicro(), e.line.User, e.line.Server, e.line.Text)
		case r.ID != 0:
			_, err = rec.store.Exec(ctx, `UPDATE calls SET outcome = ?, size = ?, duration = ?, in_server = ?, error = ?, given = ? WHERE id = ?`,
				r.Outcome, r.Size, r.Duration, r.InServer, r.Error, r.Given, r.ID)
		case e.committed != nil:
			if flush(); err == nil { // so that ids keep the order of the calls
				var ids []int64
				if ids, err = store.Column[int64](ctx, rec.store, insert+` RETURNING id`, r.appendValues(nil)...); err == nil {
					r.ID = ids[0]
				}
			}
		default:
			if values = r.appendValues(values); len(values) == rowsAtOnce*rowValues {
				flush()
			}
		}
		if err != nil {
			return err
		}
	}
	flush()
	return err
}

// prune applies the retention. Ids grow with time, so the search for the first record to keep ends at once.
// The last row stays however old it is: SQLite would use the ids of an empty table again, and a [Tail] would miss them.
func (rec *Recorder) prune(ctx context.Context) error {
	keep, oldest := rec.keep(), int64(0)
	if keep.KeepDays > 0 {
		oldest = time.Now().AddDate(0, 0, -keep.KeepDays).UnixMicro()
	}
	for table, rows := range map[string]int{"calls": keep.KeepCalls, "server_log": keptLines} {
		if _, err := rec.store.Exec(ctx, fmt.Sprintf(`DELETE FROM %[1]s WHERE id < COALESCE(
			(SELECT id FROM %[1]s WHERE time >= ? ORDER BY id LIMIT 1), (SELECT MAX(id) FROM %[1]s))`, table), oldest); err != nil {
			return err
		}
		if rows > 0 {
			if _, err := rec.store.Exec(ctx, fmt.Sprintf(`DELETE FROM %[1]s WHERE id <= (SELECT MAX(id) FROM %[1]s) - ?`, table), rows); err != nil {
				return err
			}
		}
	}
	return nil
}
