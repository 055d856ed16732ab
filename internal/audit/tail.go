package audit

import (
	"context"
	"slices"

	"github.com/patchbay/patchbay/internal/store"
)

// maxWatched bounds the running calls whose end a [Tail] looks out for.
const maxWatched = 256

// A Tail reads the record as it grows. If its filter names a server, it also reads what that prints.
type Tail struct {
	Store *store.Store
	// Filter's Limit applies only to the first read.
	Filter Filter

	lastCall, lastLine int64
	running            []int64
	begun              bool
}

// Next returns what is new, oldest first. A write that was seen running comes again when it has ended.
func (t *Tail) Next(ctx context.Context) (calls []Record, lines []Line, err error) {
	for _, id := range slices.Clone(t.running) {
		now, err := Calls(ctx, t.Store, Filter{ID: id})
		if err != nil {
			return nil, nil, err
		}
		if len(now) == 0 || now[0].Outcome != Started {
			t.running = slices.DeleteFunc(t.running, func(other int64) bool { return other == id })
			calls = append(calls, slices.DeleteFunc(now, func(r Record) bool { return !t.Filter.wants(r.Outcome) })...)
		}
	}
	f := t.Filter
	if f.After = t.lastCall; t.begun {
		// A running call has yet to show whether its outcome is wanted.
		f.Limit, f.Outcome, f.Faults = 0, "", false
	} else if t.lastCall, err = NewestID(ctx, t.Store); err != nil {
		return nil, nil, err
	}
	fresh, err := Calls(ctx, t.Store, f)
	for _, r := range fresh {
		if t.lastCall = max(t.lastCall, r.ID); r.Outcome == Started {
			t.running = append(t.running[max(0, len(t.running)+1-maxWatched):], r.ID)
		}
		if t.Filter.wants(r.Outcome) {
			calls = append(calls, r)
		}
	}
	if f.After = t.lastLine; err == nil && f.Server != "" {
		if lines, err = Lines(ctx, t.Store, f); len(lines) > 0 {
			t.lastLine = lines[len(lines)-1].ID
		}
	}
	t.begun = true
	return calls, lines, err
}

// NewestID returns the id of the last record, or 0 if there is none.
func NewestID(ctx context.Context, s *store.Store) (int64, error) {
	newest, err := Calls(ctx, s, Filter{Limit: 1})
	if len(newest) == 0 {
		return 0, err
	}
	return newest[0].ID, nil
}

func (f Filter) wants(outcome string) bool {
	return (f.Outcome == "" || f.Outcome == outcome) && (!f.Faults || !slices.Contains([]string{OK, Asked, Started}, outcome))
}
