package e2e

import (
	"os/exec"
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
