package audit

import (
	"path/filepath"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/patchbay/patchbay/internal/store"
)

// withRecords returns a source of random records, which it has made the whole of a store's.
func withRecords(t *testing.T) (*store.Store, func(*rapid.T) []Record) {
	s := store.At(filepath.Join(t.TempDir(), "store.db"))
	t.Cleanup(func() { s.Close() })
	return s, func(rt *rapid.T) []Record {
		pick := func(values ...string) string { return rapid.SampledFrom(values).Draw(rt, "value") }
		records := make([]Record, rapid.IntRange(1, 30).Draw(rt, "records"))
		_, err := s.Exec(t.Context(), `DELETE FROM calls`)
		for i := 0; i < len(records) && err == nil; i++ {
			records[i] = Record{
				Time: time.Unix(1<<30+rapid.Int64Range(0, 1<<25).Draw(rt, "time"), 0), Tool: pick("", "a_x", "a_y", "b_x"), Server: pick("", "a", "b"),
				Door: pick("cli", "http"), User: pick("", "ann"), Outcome: pick(OK, Failed, Asked),
			}
			_, err = s.Exec(t.Context(), insert, records[i].appendValues(nil)...)
		}
		if err != nil {
			rt.Fatal(err)
		}
		return records
	}
}

func TestSpreadCountsEachEndedCallInItsStep(t *testing.T) {
	s, draw := withRecords(t)
	rapid.Check(t, func(rt *rapid.T) {
		records := draw(rt)
		got, err := Spread(t.Context(), s, Filter{}, 10)
		if err != nil {
			rt.Fatal(err)
		}
		for _, r := range records {
			if r.Outcome == Asked {
				continue
			}
			step := (r.Time.Unix() - got.Start.Unix()) / got.StepSeconds
			if got.Calls[step]--; r.Outcome != OK {
				got.Errors[step]--
			}
		}
		if slices.ContainsFunc(slices.Concat(got.Calls, got.Errors), func(n int) bool { return n != 0 }) {
			rt.Errorf("the counts are off by %v and %v", got.Calls, got.Errors)
		}
	})
}

func TestFiltersSelectWhatTheyName(t *testing.T) {
	s, draw := withRecords(t)
	rapid.Check(t, func(rt *rapid.T) {
		pick := func(values ...string) string { return rapid.SampledFrom(append(values, "")).Draw(rt, "filter") }
		f := Filter{Tool: pick("a_x", "a_*", "*x", "*"), Server: pick("a", "c"), Door: pick("cli"), User: pick("ann"), Outcome: pick(OK, Failed)}
		is := func(want, got string) bool {
			matched, _ := filepath.Match(want, got)
			return want == "" || matched
		}
		var want, got []int64
		for i, r := range draw(rt) {
			if is(f.Tool, r.Tool) && is(f.Server, r.Server) && is(f.Door, r.Door) && is(f.User, r.User) && is(f.Outcome, r.Outcome) {
				want = append(want, int64(i+1))
			}
		}
		calls, err := Calls(t.Context(), s, f)
		for _, r := range calls {
			got = append(got, r.ID)
		}
		if err != nil || !slices.Equal(got, want) {
			rt.Errorf("%+v selects %v (%v), want %v", f, got, err, want)
		}
	})
}
