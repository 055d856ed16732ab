package audit

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/store"
)

// A Filter selects records. Its zero fields select everything.
type Filter struct {
	// Tool may have * in it.
	Tool                        string
	Server, User, Door, Outcome string
	// Carried has Door also select the calls that the gateway's own tools made for that door.
	Carried bool
	// Faults selects the calls that ended in anything but success or a question.
	Faults bool
	Since  time.Time
	// ID selects one record; After and Before, those with a greater or a smaller id.
	ID, After, Before int64
	// Limit keeps only the newest records.
	Limit int
	// Brief keeps only the start of each record's arguments and error, for a list.
	Brief bool
}

// ended narrows a condition to the calls that have ended.
const ended = ` AND outcome NOT IN ('asked', 'started')`

// where builds a condition from a bounded set, since each is prepared once.
func (f Filter) where() (string, []any) {
	clauses, args := []string{"1 = 1"}, []any(nil)
	add := func(selected bool, clause string, values ...any) {
		if selected {
			clauses, args = append(clauses, clause), append(args, values...)
		}
	}
	like := strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`, `*`, `%`).Replace(f.Tool)
	add(f.Tool != "" && !strings.Contains(f.Tool, "*"), `tool = ?`, f.Tool)
	add(strings.Contains(f.Tool, "*"), `tool IN (`+distinct("tool")+` AND name LIKE ? ESCAPE '\')`, like)
	add(f.Server != "", `server = ?`, f.Server)
	add(f.User != "", `who = ? AND who <> ''`, f.User) // the second halves let the partial indexes be used
	add(f.Outcome != "" && f.Outcome != OK, `outcome = ? AND outcome <> 'ok'`, f.Outcome)
	add(f.Outcome == OK, `outcome = 'ok'`)
	add(f.Faults, `outcome <> 'ok'`+ended)
	add(f.Door != "" && !f.Carried, `door = ?`, f.Door)
	add(f.Door != "" && f.Carried, `door IN (?, ?, ?, ?)`, f.Door, f.Door+"/"+call.BatchTool, f.Door+"/"+call.ReadTool, f.Door+"/"+call.AnyTool)
	add(!f.Since.IsZero(), `time >= ?`, f.Since.UnixMicro())
	add(f.ID != 0, `id = ?`, f.ID)
	add(f.After != 0, `id > ?`, f.After)
	add(f.Before != 0, `id < ?`, f.Before)
	return " WHERE " + strings.Join(clauses, " AND "), args
}

func newest[T any](ctx context.Context, s *store.Store, fields func(*T) []any, selection string, f Filter) ([]T, error) {
	where, args := f.where()
	rows, err := store.All(ctx, s, fields, selection+where+` ORDER BY id DESC LIMIT ?`, append(args, cmp.Or(int64(f.Limit), 1<<62))...)
	slices.Reverse(rows)
	return rows, err
}

// Calls returns the selected records, oldest first.
func Calls(ctx context.Context, s *store.Store, f Filter) ([]Record, error) {
	selected := columns
	if f.Brief {
		selected = strings.Replace(columns, `error, arguments, given`, `SUBSTR(error, 1, 200), SUBSTR(arguments, 1, 200), SUBSTR(given, 1, 1)`, 1)
	}
	return newest(ctx, s, func(r *Record) []any {
		return []any{&r.ID, store.Time(&r.Time), &r.User, &r.Door, &r.Method, &r.Server, &r.Tool, &r.Decision, &r.Outcome,
			&r.Size, &r.Duration, &r.InServer, &r.Error, &r.Arguments, &r.Given}
	}, `SELECT id, `+selected+` FROM calls`, f)
}

// A Line is one that a server printed beside its messages.
type Line struct {
	ID     int64     `json:"-"`
	Time   time.Time `json:"time"`
	User   string    `json:"user,omitzero"`
	Server string    `json:"server"`
	Text   string    `json:"stderr"`
}

// Lines returns what servers printed, oldest first. Of the filter it heeds Server, User, Since, After and Limit.
func Lines(ctx context.Context, s *store.Store, f Filter) ([]Line, error) {
	return newest(ctx, s, func(l *Line) []any { return []any{&l.ID, store.Time(&l.Time), &l.User, &l.Server, &l.Text} },
		`SELECT id, time, who, server, line FROM server_log`, Filter{Server: f.Server, User: f.User, Since: f.Since, After: f.After, Limit: f.Limit})
}

// Stats sums up the calls of one tool. Its times are in microseconds.
type Stats struct {
	Tool   string `json:"tool"`
	Count  int    `json:"count"`
	Errors int    `json:"errors"`
	P50    int64  `json:"p50_us"`
	P99    int64  `json:"p99_us"`

	durations []int64
}

// Summarize returns statistics of the selected calls that have ended, most used tool first.
func Summarize(ctx context.Context, s *store.Store, f Filter) ([]*Stats, error) {
	byTool := map[string]*Stats{}
	where, args := f.where()
	err := s.Each(ctx, func(rows *sql.Rows) error {
		var r Record
		if err := rows.Scan(&r.Tool, &r.Outcome, &r.Duration); err != nil {
			return err
		}
		stats := byTool[r.Tool]
		if stats == nil {
			stats = &Stats{Tool: r.Tool}
			byTool[r.Tool] = stats
		}
		if stats.durations = append(stats.durations, r.Duration); r.Outcome != OK {
			stats.Errors++
		}
		return nil
	}, `SELECT tool, outcome, duration FROM calls`+where+ended, args...)
	for _, stats := range byTool {
		slices.Sort(stats.durations)
		stats.Count = len(stats.durations)
		percentile := func(p int) int64 { return stats.durations[(stats.Count*p+99)/100-1] }
		stats.P50, stats.P99 = percentile(50), percentile(99)
	}
	return slices.SortedFunc(maps.Values(byTool), func(a, b *Stats) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Tool, b.Tool)) }), err
}
