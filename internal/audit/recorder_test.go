package audit

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/store"
)

func TestRetentionHoldsInATableThatHasNothingNew(t *testing.T) {
	s := store.At(filepath.Join(t.TempDir(), "store.db"))
	defer s.Close()
	rec := NewRecorder(s, func() config.Record { return config.Record{KeepDays: 1} })
	for range 3 {
		rec.add(entry{line: &Line{Time: time.Now().AddDate(0, 0, -2), Server: "a", Text: "old"}})
	}
	rec.add(entry{call: &Record{Time: time.Now(), Outcome: OK}})
	rec.Close()

	if lines, err := Lines(t.Context(), s, Filter{}); len(lines) != 1 || err != nil {
		t.Errorf("the old lines are %v (%v), want only the last", lines, err)
	}
	if calls, err := Calls(t.Context(), s, Filter{}); len(calls) != 1 || err != nil {
		t.Errorf("the calls are %v (%v), want the new one", calls, err)
	}
}
