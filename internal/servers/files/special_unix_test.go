//go:build unix

package files_test

import (
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/patchbay/patchbay/internal/servers/files"
	"github.com/patchbay/patchbay/tool"
)

func TestPipesAndDevices(t *testing.T) {
	f := setup(t, tree{"link": "-> pipe"}, func(o *files.Options) { o.Roots = append(o.Roots, "/dev") })
	must(t, unix.Mkfifo(f.at("pipe"), 0o600))
	must(t, unix.Mkfifo(f.at(".gitignore"), 0o600))
	for _, path := range []string{"pipe", "link", "/dev/zero"} {
		f.refuses("read", args{"path": path}, "not a regular file")
		f.refuses("search", args{"path": path, "pattern": "x"}, "not a regular file")
	}
	f.refuses("write", args{"path": "pipe", "content": "x"}, "not a regular file")
	mentions(t, f.ok("search", args{"pattern": "x"}), "No match")
}

func TestChangesKeepTheMode(t *testing.T) {
	f := setup(t, tree{"run.sh": "echo one\n", "locked": "one"})
	must(t, os.Chmod(f.at("run.sh"), 0o750))
	must(t, os.Chmod(f.at("locked"), 0o444))
	f.ok("edit", args{"path": "run.sh", "old": "one", "new": "two"})
	f.ok("write", args{"path": "run.sh", "content": "echo three\n"})
	if info, err := os.Stat(f.at("run.sh")); err != nil || info.Mode() != 0o750 {
		t.Errorf("got %v, %v; want mode 0750", info, err)
	}
	f.refuses("edit", args{"path": "locked", "old": "one", "new": "two"}, "read-only")
	f.gives("list", args{"path": "."}, "locked\nrun.sh\n")
}

// What another program can see at any instant is what a crash would leave.
func TestAFileIsAlwaysWhole(t *testing.T) {
	versions := []string{strings.Repeat("a", 1<<18), strings.Repeat("b", 1<<18)}
	f := setup(t, tree{"f": versions[0]})
	var done atomic.Bool
	var reader sync.WaitGroup
	reader.Go(func() {
		for !done.Load() {
			if data, err := os.ReadFile(f.at("f")); string(data) != versions[0] && string(data) != versions[1] {
				t.Errorf("saw %d bytes of neither version (%v)", len(data), err)
				return
			}
		}
	})
	defer reader.Wait()
	defer done.Store(true)
	for i := range 10 {
		f.ok("write", args{"path": "f", "content": versions[i%2]})
	}
}

func TestHugeFileTakesLittleMemory(t *testing.T) {
	f := setup(t, nil)
	file, err := os.Create(f.at("huge.log"))
	must(t, err)
	defer file.Close()
	for _, at := range []int64{0, 5 << 30} { // the hole between takes no disk
		_, err = file.WriteAt([]byte(numbered(1, 20000)), at)
		must(t, err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)

	blocks, _ := f.handle(tool.Request{Name: "read", PageChars: 24000}, args{"path": "huge.log"})
	mentions(t, strings.Join(blocks, ""), numbered(1, 100), "5 GiB", "offset=")
	f.gives("read", args{"path": "huge.log", "offset": 19000, "limit": 2}, numbered(19000, 19001))
	f.gives("read", args{"path": "huge.log", "offset": -2}, numbered(19999, 20000))
	mentions(t, f.ok("search", args{"pattern": "line"}), "there are more")
	f.refuses("edit", args{"path": "huge.log", "old": "line", "new": "x"}, "over the limit")

	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > 10<<20 {
		t.Errorf("the calls allocated %d bytes", used)
	}
}
