package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/patchbay/patchbay/internal/testpeer"
)

// alive reports whether a process runs. A zombie does not.
func alive(t *testing.T, pid string) bool {
	if runtime.GOOS == "windows" {
		t.Skip("it asks ps")
	}
	matches(t, pid, `^\d+$`)
	state, _ := exec.Command(testpeer.Program(t, "ps"), "-o", "stat=", "-p", pid).Output()
	return len(state) > 0 && !strings.Contains(string(state), "Z")
}

func TestNoProcessOutlivesTheGateway(t *testing.T) {
	t.Parallel()
	c, gateway := newSite(t, oneFixture+`args = ["-stubborn"]`).stdio(`{}`)
	child, grandchild := c.call("f_pid", `{}`), c.call("f_spawn", `{}`)
	if !alive(t, child) || !alive(t, grandchild) {
		t.Fatal("they did not start")
	}
	gateway.kill()
	eventually(t, "both are gone", func() bool { return !alive(t, child) && !alive(t, grandchild) })
}

func TestNoBrowserFolderOutlivesTheGateway(t *testing.T) {
	testpeer.Program(t, "chromium")
	if runtime.GOOS == "windows" {
		t.Skip("there the next browser removes it")
	}
	temp, err := os.MkdirTemp("", "a b") //nolint:usetesting // The path of the browser's socket must be short.
	check(t, err)
	defer os.RemoveAll(temp)
	s := newSite(t, "[mcp_servers.browser]\nbuiltin = 'browser'\nallow = '127.0.0.1'")
	t.Setenv("TMPDIR", temp)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello") }))
	defer web.Close()
	c, gateway := s.stdio(`{}`)
	matches(t, c.call("browser_open", `{"url":"`+web.URL+`"}`), `hello`)
	folders := func() int {
		found, _ := filepath.Glob(filepath.Join(temp, "patchbay-*"))
		return len(found)
	}
	if folders() != 1 {
		t.Fatalf("the browser has %d folders", folders())
	}
	gateway.kill()
	eventually(t, "the folder is gone", func() bool { return folders() == 0 })
}

func TestACrashedServerStartsAgain(t *testing.T) {
	t.Parallel()
	c, _ := newSite(t, oneFixture).stdio(`{}`)
	for range 3 {
		matches(t, c.call("f_count", `{}`), `^1$`)
		matches(t, c.call("f_crash", `{}`), `(?s)^Error: .*out of cheese`)
	}
}

func TestAnIdleServerStops(t *testing.T) {
	t.Parallel()
	c, _ := newSite(t, oneFixture+"idle_timeout_sec = 0.2").stdio(`{}`)
	pid := c.call("f_pid", `{}`)
	eventually(t, "it stops", func() bool { return !alive(t, pid) })
	matches(t, c.call("f_count", `{}`), `^1$`)
}

func TestAnEditTakesEffectAndDropsNoCall(t *testing.T) {
	t.Parallel()
	const kept = "[mcp_servers.kept]\ncommand = \"fixture\"\n"
	s := newSite(t, kept+oneFixture)
	c, gateway := s.stdio(allCapabilities)
	matches(t, c.call("kept_count", `{}`), `^1$`)
	removed := c.call("f_pid", `{}`)
	slow := c.send("tools/call", `{"name":"f_sleep","arguments":{"n":3000},"_meta":{"progressToken":1}}`)
	c.await("notifications/progress")

	s.write("config.toml", kept+"[mcp_servers.added]\nbuiltin = \"system\"\n[[rules]]\ntools = \"kept_pid\"\naction = \"deny\"")
	for !strings.Contains(c.request("tools/list", `{}`), "added_get_info") {
		c.await("tools/list_changed")
	}
	matches(t, textOf(slow()), `^{"n":3000}$`)
	matches(t, c.call("kept_count", `{}`), `^2$`)
	eventually(t, "the removed server stops", func() bool { return !alive(t, removed) })

	s.write("config.toml", "[mcp_servers")
	eventually(t, "the fault is reported", func() bool { return strings.Contains(gateway.stderr.String(), "last good config") })
	matches(t, c.call("kept_pid", `{}`), `denied by rule 1`)
}

func TestAnEditRenewsNoRate(t *testing.T) {
	t.Parallel()
	const limited = oneFixture + "[[rules]]\ntools = 'f_count'\nrate = '1/day'\n"
	s := newSite(t, limited)
	c, _ := s.stdio(`{}`)
	matches(t, c.call("f_count", `{}`), `^1$`)
	s.write("config.toml", "[mcp_servers.added]\nbuiltin = 'system'\n"+limited)
	for !strings.Contains(c.request("tools/list", `{}`), "added_get_info") {
		c.await("tools/list_changed")
	}
	matches(t, c.call("f_count", `{}`), `over the rate`)
}
