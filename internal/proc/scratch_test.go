package proc

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestOnlyAbandonedFoldersAreSwept(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	t.Setenv("TMP", temp)
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	inUse, err := NewScratch("ours-")
	check(err)
	defer inUse.Remove()
	stays := map[string]bool{filepath.Base(inUse.Dir): true, "ours-abandoned": false, "ours-new": true, "theirs": true}
	for name := range stays {
		check(os.MkdirAll(filepath.Join(temp, name, "profile"), 0o700))
		if name != "ours-new" {
			check(os.Chtimes(filepath.Join(temp, name), time.Time{}, time.Now().Add(-2*holdWithin)))
		}
	}
	next, err := NewScratch("ours-")
	check(err)
	next.Remove()
	stays[filepath.Base(next.Dir)] = false
	for name, want := range stays {
		if _, err := os.Stat(filepath.Join(temp, name)); (err == nil) != want {
			t.Errorf("%s: should stay is %t, but stat gives %v", name, want, err)
		}
	}
}
