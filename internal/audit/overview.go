package audit

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/patchbay/patchbay/internal/store"
)

// maxNames bounds each list of [Names].
const maxNames = 500

// Names are the values that a [Filter] can usefully take.
type Names struct {
	Tools   []string `json:"tools"`
	Servers []string `json:"servers"`
	Doors   []string `json:"doors"`
	Users   []string `json:"users"`
}

// distinct is a query for "" and the values of an indexed column, in order, as name. It
// hops along the index from one to the next, so its cost does not grow with the calls.
func distinct(column string) string {
	return fmt.Sprintf(`WITH RECURSIVE hops (name) AS (
		SELECT CAST('' AS TEXT) UNION ALL
		SELECT (SELECT MIN(%[1]s) FROM calls WHERE %[1]s > hops.name AND %[1]s <> '') FROM hops WHERE name IS NOT NULL
	) SELECT name FROM hops WHERE name IS NOT NULL`, column)
}

// NamesInUse returns the names in the whole record, sorted.
func NamesInUse(ctx context.Context, s *store.Store) (names Names, err error) {
	for column, into := range map[string]*[]string{"tool": &names.Tools, "server": &names.Servers, "door": &names.Doors, "who": &names.Users} {
		if *into, err = store.Column[string](ctx, s, distinct(column)+` AND name <> '' LIMIT ?`, maxNames); err != nil {
			break
		}
	}
	return names, err
}

// A Timeline counts calls in equal steps of time.
type Timeline struct {
	Start       time.Time `json:"start"`
	StepSeconds int64     `json:"step_sec"`
	Calls       []int     `json:"calls"`
	Errors      []int     `json:"errors"`
}

// Spread counts the selected calls that have ended, in the given number of
// steps. The last step holds the newest call, and all are of a round length.
func Spread(ctx context.Context, s *store.Store, f Filter, steps int) (Timeline, error) {
	type second struct {
		unix          int64
		calls, errors int
	}
	where, args := f.where()
	seconds, err := store.All(ctx, s, func(c *second) []any { return []any{&c.unix, &c.calls, &c.errors} },
		`SELECT time / 1000000, COUNT(*), COUNT(NULLIF(outcome, 'ok')) FROM calls`+where+ended+` GROUP BY 1 ORDER BY 1`, args...)
	if len(seconds) == 0 {
		return Timeline{}, err
	}
	first, last := seconds[0].unix, seconds[len(seconds)-1].unix
	step := roundStep((last-first)/int64(steps-1) + 1)
	start := (last/step - int64(steps-1)) * step
	t := Timeline{Start: time.Unix(start, 0), StepSeconds: step, Calls: make([]int, steps), Errors: make([]int, steps)}
	for _, c := range seconds {
		t.Calls[(c.unix-start)/step] += c.calls
		t.Errors[(c.unix-start)/step] += c.errors
	}
	return t, err
}

// roundStep returns a round number of seconds that is no less than least.
func roundStep(least int64) int64 {
	const minute, hour, day = 60, 3600, 86400
	round := []int64{1, 2, 3, 5, 10, 15, 30, minute, 2 * minute, 5 * minute, 10 * minute, 15 * minute, 30 * minute, hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour}
	if i, _ := slices.BinarySearch(round, least); i < len(round) {
		return round[i]
	}
	return (least + day - 1) / day * day
}
