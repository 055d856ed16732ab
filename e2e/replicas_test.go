package e2e

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	neturl "net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/patchbay/patchbay/internal/testpeer"
)

// newDatabase returns the URL of an empty database, and of a role that owns it and has no other rights.
func newDatabase(t testing.TB) string {
	admin := testpeer.Env(t, "PATCHBAY_TEST_POSTGRES")
	name, password := "team_"+strings.ToLower(rand.Text()), rand.Text()
	run := func(statements ...string) {
		ctx := context.WithoutCancel(t.Context())
		conn, err := pgx.Connect(ctx, admin)
		check(t, err)
		defer conn.Close(ctx)
		for _, statement := range statements {
			_, err := conn.Exec(ctx, fmt.Sprintf(statement, name))
			check(t, err)
		}
	}
	run("CREATE ROLE %s LOGIN PASSWORD '"+password+"'", "CREATE DATABASE %s OWNER %[1]s")
	t.Cleanup(func() { run("DROP DATABASE %s WITH (FORCE)", "DROP ROLE %s") })
	url, err := neturl.Parse(admin)
	check(t, err)
	url.User, url.Path = neturl.UserPassword(name, password), name
	return url.String()
}

// A replica shares nothing with another but the store.
type replica struct {
	*site
	*process
	url string
}

func newReplica(t *testing.T, store string) replica {
	r := replica{site: newSite(t, fmt.Sprintf("store = %q\npage_chars = 1000\nteam.proxy = '127.0.0.1'\n%s", store, oneFixture))}
	r.url, r.process = r.serveHTTP()
	return r
}

func (r replica) ready() bool {
	return strings.HasPrefix(status(r.t, http.MethodGet, beside(r.url, "/readyz"), ""), "200")
}

func TestReplicasShareTheirStore(t *testing.T) {
	t.Parallel()
	store := newDatabase(t)
	a, b := newReplica(t, store), newReplica(t, store)
	// Both set up the empty database at once.
	var probes sync.WaitGroup
	for _, r := range []replica{a, b} {
		probes.Go(func() { reply(fetch(t, http.MethodGet, beside(r.url, "/readyz"), "")) })
	}
	probes.Wait()
	lacks(t, a.stderr.String()+b.stderr.String(), "SQLSTATE")
	checkSharing(t, a, b)

	// The record and the pins are shared too.
	eventually(t, "b's calls are on record", func() bool {
		return strings.Contains(a.run("log", "--tool", "patchbay_m*", "--user", "alice"), "patchbay_more")
	})
	matches(t, b.run("log", "--stats"), `f_destroy`)
	b.run("call", "f_env")
	matches(t, a.run("log", "--server", "f"), `JOURNAL=`)
	b.write("tools.json", `[{"name":"echo","description":"Something else.","inputSchema":{"type":"object"}}]`)
	b.write("config.toml", b.read("config.toml")+"args = ['-tools', '${SITE}/tools.json']")
	b.run("tools")
	matches(t, a.run("approve", "--json"), `f/echo`)
	a.run("approve", "f/echo", "--yes")
	lacks(t, b.run("approve", "--json"), `f/echo`)
	if a.read("patchbay.db") != "" {
		t.Error("a replica has a store of its own")
	}
}

// checkSharing has each replica honour the tokens, pages and approvals of the other.
func checkSharing(t *testing.T, a, b replica) {
	onA, bob := a.member(a.url, "alice"), a.member(b.url, "bob")
	onB := onA.at(b.url)
	more := find(t, onA.call("f_lines", `{"n":40000}`), `{"ref":"[^"]+"`)
	matches(t, onB.call("patchbay_more", more+`,"offset":400000}`), `line 31\d\d\d 汉`)
	matches(t, onB.call("patchbay_more", more+`,"find":"line 39999"}`), `line 39999 汉`)
	matches(t, bob.call("patchbay_more", more+`}`), `no paged result`)
	matches(t, onB.call("patchbay_more", `{"ref":"\u0000"}`), `no paged result`)

	race := func(mark string, call func(member)) {
		var racing sync.WaitGroup
		for i := range 16 {
			racing.Go(func() { call([]member{onA, onB}[i%2]) })
		}
		racing.Wait()
		if n := strings.Count(a.read("journal")+b.read("journal"), mark); n != 1 {
			t.Fatalf("the call with %s ran %d times", mark, n)
		}
	}
	for round := range 3 {
		args := fmt.Sprintf(`{"parked":%d}`, round)
		b.run("approve", find(t, onA.call("f_destroy", args), `patchbay approve (\w+)`), "--yes")
		race(args, func(m member) { m.call("f_destroy", args) })
		args = fmt.Sprintf(`{"asked":%d}`, round)
		yes := onA.answered("f_destroy", args)
		race(args, func(m member) { m.request("tools/call", "f_destroy", yes, canAnswer) })
	}
	if waiting := a.run("approve", "--json"); strings.Count(waiting, `"parked"`) != 3 {
		t.Errorf("the losers of each race should wait as one call: %s", waiting)
	}
	matches(t, onB.request("tools/call", "f_destroy", onA.answered("f_destroy", `{"n":7}`), canAnswer), `"text":"{\\"n\\":7}"`)

	a.run("token", "revoke", "bob")
	matches(t, bob.call("f_echo", `{}`), `^401`)
}

// A cluster is a PostgreSQL server of one test's own, which it may stop.
type cluster struct {
	t              *testing.T
	bin, dir, port string
}

func newCluster(t *testing.T) *cluster {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin")
	if found == nil {
		testpeer.Absent(t, "PostgreSQL is not installed")
	}
	dir, err := os.MkdirTemp("", "patchbay-cluster") //nolint:usetesting // Another user must reach it.
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	check(t, os.Chmod(dir, 0o777))
	c := &cluster{t, found[len(found)-1], dir, freePort(t)}
	c.run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
	c.start()
	t.Cleanup(func() { _ = c.command("pg_ctl", "-m", "immediate", "stop").Run() }) // it may be stopped already
	return c
}

func (c *cluster) command(program string, args ...string) *exec.Cmd {
	args = append([]string{filepath.Join(c.bin, program), "-D", "data"}, args...)
	if os.Geteuid() == 0 { // PostgreSQL will not run as root
		args = append([]string{"setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"}, args...)
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = c.dir
	return cmd
}

func (c *cluster) run(program string, args ...string) {
	if out, err := c.command(program, args...).CombinedOutput(); err != nil {
		c.t.Fatalf("%s: %v\n%s", program, err, out)
	}
}

func (c *cluster) start() {
	c.run("pg_ctl", "-l", "log", "-o", "-h 127.0.0.1 -k '' -p "+c.port, "start")
}

func (c *cluster) url() string {
	return "postgres://postgres@127.0.0.1:" + c.port + "/postgres?sslmode=disable"
}

// balance starts nginx with deploy/nginx.conf, changed to loopback without TLS, and returns the URL of /mcp.
func balance(t *testing.T, sticky bool, a, b replica) string {
	shipped, err := os.ReadFile("../deploy/nginx.conf")
	check(t, err)
	port, dir := freePort(t), &site{t, t.TempDir()}
	address := func(r replica) string { return strings.TrimPrefix(beside(r.url, ""), "http://") }
	changes := []string{"10.0.0.11:8931", address(a), "10.0.0.12:8931", address(b), "443 ssl", "127.0.0.1:" + port, "ssl_certificate", "#"}
	if !sticky {
		changes = append(changes, "hash $", "#")
	}
	for i := 0; i < len(changes); i += 2 {
		matches(t, string(shipped), regexp.QuoteMeta(changes[i]))
	}
	config := "daemon off; master_process off; pid pid; events {} http { access_log off;\n"
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		config += kind + "_temp_path temp;\n"
	}
	dir.write("nginx.conf", config+strings.NewReplacer(changes...).Replace(string(shipped))+"}")
	start(t, exec.Command(testpeer.Program(t, "nginx"), "-p", dir.dir, "-e", "stderr", "-c", "nginx.conf"))
	awaitPort(t, port)
	return "http://127.0.0.1:" + port + "/mcp"
}

func TestLongReplicasBehindNginx(t *testing.T) {
	long(t)
	db := newCluster(t)
	a, b := newReplica(t, db.url()), newReplica(t, db.url())
	checkSharing(t, a, b)
	carol := a.member(balance(t, false, a, b), "carol")

	// With no stickiness, a client without sessions uses both replicas. One with sessions needs it.
	more, pids := find(t, carol.call("f_lines", `{"n":1000}`), `{"ref":.*?}`), map[string]bool{}
	for range 5 {
		matches(t, carol.call("patchbay_more", more), `line \d+`)
	}
	for range 4 {
		pids[carol.call("f_pid", `{}`)] = true
	}
	if len(pids) != 2 {
		t.Fatalf("the calls went to %v", pids)
	}
	older := dial(t, balance(t, true, a, b), `{}`, carol.bearer()...)
	for range 4 {
		matches(t, older.call("f_echo", `{"n":1}`), `"n":1`)
	}

	t.Run("PostgreSQL is down", func(t *testing.T) {
		unused := a.member(carol.url, "dave")
		db.run("pg_ctl", "-m", "immediate", "stop")
		for _, r := range []replica{a, b} {
			matches(t, unused.at(r.url).call("f_echo", `{"text":"unchecked"}`), `^503`)
			matches(t, carol.at(r.url).call("f_write", `{"text":"unchecked"}`), `^503|was not run`)
			eventually(t, "a token's last check has run out", func() bool { return strings.HasPrefix(carol.at(r.url).call("f_echo", `{}`), "503") })
			matches(t, status(t, http.MethodGet, beside(r.url, "/readyz"), ""), `^503`)
			matches(t, status(t, http.MethodGet, beside(r.url, "/healthz"), ""), `^200`)
			lacks(t, r.read("journal"), "unchecked")
		}
		late := newReplica(t, db.url())
		matches(t, carol.at(late.url).call("f_echo", `{}`), `^503`)
		db.start()
		began := time.Now()
		for _, r := range []replica{a, b, late} {
			eventually(t, "service resumes", func() bool { return r.ready() && carol.at(r.url).call("f_write", `{}`) == `{}` })
		}
		t.Logf("service resumed within %s", time.Since(began).Round(time.Millisecond))
		matches(t, unused.call("f_echo", `{}`), `^{}$`)
		matches(t, carol.call("patchbay_more", more), `line \d+`)
	})

	t.Run("a replica is killed", func(t *testing.T) {
		const clients = 16
		var made atomic.Int64
		var stop atomic.Bool
		var failed sync.Map // a call's arguments → whether it began after the death
		var dead atomic.Bool
		var load sync.WaitGroup
		for range clients {
			load.Go(func() {
				for !stop.Load() {
					args, late := fmt.Sprintf(`{"load":%d}`, made.Add(1)), dead.Load()
					if carol.call("f_write", args) != args {
						failed.Store(args, late)
					}
				}
			})
		}
		eventually(t, "there is load", func() bool { return made.Load() > 2000 })
		a.kill()
		dead.Store(true)
		eventually(t, "the load goes on", func() bool { return made.Load() > 4000 })
		stop.Store(true)
		load.Wait()
		failures := 0
		for args, late := range failed.Range {
			if failures++; late.(bool) || strings.Contains(b.read("journal"), args.(string)) {
				t.Errorf("%s failed, and was not in flight on the dead replica", args)
			}
		}
		ran := regexp.MustCompile(`{"load":\d+}`).FindAllString(a.read("journal")+b.read("journal"), -1)
		if distinct := len(slices.Compact(slices.Sorted(slices.Values(ran)))); distinct != len(ran) || failures > clients {
			t.Errorf("%d calls ran twice, and %d failed", len(ran)-distinct, failures)
		}
		t.Logf("%d of %d calls failed, with %d in flight at a time", failures, made.Load(), clients)
	})
}
