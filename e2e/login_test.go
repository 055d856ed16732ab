package e2e

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/patchbay/patchbay/internal/testpeer"
)

// A browser visits a login's page. What it writes to terminal is typed at Patchbay.
type browser func(page string, terminal io.Writer) error

// followRedirects is a browser on the same machine.
func followRedirects(page string, _ io.Writer) error {
	resp, err := http.Get(page)
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

// login runs patchbay login, and returns its stderr.
func (s *site) login(visit browser, args ...string) (string, error) {
	cmd := s.command(append([]string{"login", "--no-browser"}, args...)...)
	stdin, inErr := cmd.StdinPipe()
	stderr, outErr := cmd.StderrPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return "", err
	}
	defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
	var said strings.Builder
	var failure error
	for lines := bufio.NewScanner(io.TeeReader(stderr, &said)); lines.Scan(); {
		if page := strings.TrimSpace(lines.Text()); strings.HasPrefix(page, "http://") {
			if failure = visit(page, stdin); failure != nil {
				_ = cmd.Process.Kill()
			}
		}
	}
	return said.String(), cmp.Or(failure, cmd.Wait())
}

func (s *site) mustLogin(args ...string) {
	s.t.Helper()
	if out, err := s.login(followRedirects, append(args, "t")...); err != nil {
		s.t.Fatalf("%v\n%s", err, out)
	}
}

// fails runs a command, and matches its exit code, a space and its output.
func (s *site) fails(pattern string, args ...string) {
	s.t.Helper()
	out, code := s.try(args...)
	matches(s.t, fmt.Sprint(code, " ", out), pattern)
}

func TestLoginStepUpAndLogout(t *testing.T) {
	t.Parallel()
	p := newProvider(t)
	s := newSite(t, "[mcp_servers]")
	matches(t, s.run("add", "t", "--url", p.URL+"/mcp"), "`patchbay login t`")
	s.fails("^3 .*401.* Run `patchbay login t`", "call", "t_whoami")
	s.mustLogin()
	matches(t, s.run("call", "t_whoami"), `^ann may read$`)
	matches(t, s.run("secret", "list"), `^$`)
	matches(t, s.run("doctor"), `All is well`)

	s.fails("^3 .*403.*The call did not run.*lacks the scope \"write\". Run `patchbay login t`", "call", "t_close")
	s.mustLogin("--scope", "export")
	matches(t, s.run("call", "t_close"), `^ann may read export write$`)

	p.set(func() { p.account = "" })
	out, err := s.login(followRedirects, "t")
	matches(t, fmt.Sprint(err, out), `(?s)^exit status 4.*not granted: access_denied`)
	matches(t, s.run("call", "t_whoami"), `^ann `)

	matches(t, s.run("logout", "t"), `^Logged out of t\.$`)
	p.set(func() {
		if last := p.issued[len(p.issued)-2:]; p.access[last[0]] != nil || p.refresh[last[1]] != nil {
			t.Error("a token outlived the logout")
		}
	})
	s.fails("^3 .*Run `patchbay login t`", "call", "t_whoami")
	s.fails("Run `patchbay login t`", "doctor")
	matches(t, s.run("logout", "t"), `no login`)
}

func TestLoginFromAnotherMachine(t *testing.T) {
	t.Parallel()
	s := newProvider(t).site(t, `scopes = ["write"]`)
	out, err := s.login(func(page string, terminal io.Writer) error {
		req, _ := http.NewRequest(http.MethodGet, page, nil)
		resp, err := http.DefaultTransport.RoundTrip(req)
		if err != nil {
			return err
		}
		end := resp.Header.Get("Location")
		fmt.Fprintf(terminal, "%s\n%s\n\n \"%s\" \r\n", page, strings.Replace(end, "state=", "state=old", 1), end)
		return resp.Body.Close()
	}, "t")
	check(t, err)
	matches(t, out, `(?s)not the address where the login ended.*from another login.*Logged in to t`)
	matches(t, s.run("call", "t_close"), `^ann may write$`)
}

func TestLoginOpensTheBrowser(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the browser here is a shell script")
	}
	s := newProvider(t).site(t, "")
	script := filepath.Join(s.dir, "browser")
	check(t, os.WriteFile(script, []byte("#!/bin/sh\necho \"$1\" >\"$SITE/page\"\n"), 0o700))
	cmd := s.command("login", "t", "--json")
	var stdout sharedBuffer
	cmd.Env, cmd.Stdout = append(cmd.Env, "BROWSER="+script), &stdout
	login := start(t, cmd)
	eventually(t, "the browser opens", func() bool { return strings.HasSuffix(s.read("page"), "\n") })
	check(t, followRedirects(strings.TrimSpace(s.read("page")), nil))
	check(t, login.wait())
	matches(t, stdout.String(), `(?s)"issuer": "http://127.*"scopes": \[\s*"read"`)
}

func TestLoginExplainsWhatCannotLogIn(t *testing.T) {
	t.Parallel()
	url := newProvider(t).URL + "/mcp"
	s := newSite(t, fmt.Sprintf(`[mcp_servers]
local = { builtin = "system" }
keyed = { url = %[1]q, http_headers = { authorization = "Bearer fixed-token" } }
common = { url = %[1]q, shared = true }
unset = { url = %[1]q, oauth.client_id = "${NO_SUCH_VARIABLE}" }
elsewhere = { url = %[1]q, oauth.callback_url = "https://example.com/callback" }
pinned = { url = %[1]q, oauth.authorization_server_issuer = "https://example.com" }
`, url))
	for args, want := range map[string]string{
		"locl":              `^2 .*no server "locl".*local`,
		"local":             "^2 .*has no `url`",
		"keyed":             `^2 .*Authorization header`,
		"common --user ann": "^2 .*is `shared`",
		"unset":             `^2 .*NO_SUCH_VARIABLE is not set`,
		"elsewhere":         "^3 .*`callback_url` must be on this machine",
		"pinned":            `^3 .*the config expects "https://example.com"`,
	} {
		s.fails(want, strings.Fields("login --no-browser "+args)...)
	}
	s.fails("^3 .*401.*Check its token", "call", "keyed_whoami")
}

func TestARegisteredClientStaysWithItsIssuer(t *testing.T) {
	t.Parallel()
	p := newProvider(t)
	p.set(func() { p.secret = "first-secret" })
	s := p.site(t, `oauth = { client_id = "ours", client_secret = "${secret:client}" }`)
	s.run("secret", "set", "client", "first-secret")
	s.mustLogin()

	p.set(func() { p.secret = "second-secret"; clear(p.access) })
	s.fails(`^3 .*not refreshed.*invalid_client`, "call", "t_whoami")
	s.run("secret", "set", "client", "second-secret")
	matches(t, s.run("call", "t_whoami"), `^ann `)

	p.set(func() { p.issuerPath = "/moved" })
	s.fails("^3 .*`client_id` belongs to", "login", "--no-browser", "t")
}

func TestProcessesShareOneRefresh(t *testing.T) {
	t.Parallel()
	const processes = 6
	p := newProvider(t)
	s := p.site(t, "")
	s.mustLogin()
	// The refresh is held up until every process has had the old token refused.
	p.set(func() {
		clear(p.access)
		p.refusals = 0
		p.beforeRefresh = func() {
			for end := time.Now().Add(10 * time.Second); p.state().refusals < processes && time.Now().Before(end); {
				time.Sleep(5 * time.Millisecond)
			}
		}
	})
	var calls sync.WaitGroup
	for range processes {
		calls.Go(func() {
			if out, err := s.command("call", "t_whoami").CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
	calls.Wait()
	matches(t, s.run("call", "t_whoami"), `^ann `)
	if n := p.state().refreshes; n != 1 {
		t.Errorf("there were %d refreshes, want 1", n)
	}
}

func TestRefresh(t *testing.T) {
	t.Parallel()
	p := newProvider(t)
	p.set(func() { p.lifetime = 1 })
	s := p.site(t, "")
	s.mustLogin()
	before := p.state()
	p.set(func() { p.lifetime = 3600 })
	eventually(t, "the token is refreshed", func() bool {
		s.run("call", "t_whoami")
		return p.state().refreshes > before.refreshes
	})
	if p.state().refusals != before.refusals {
		t.Error("the token was not refreshed before it was refused")
	}

	p.set(func() { p.down = true; clear(p.access) })
	s.fails(`^3 .*not refreshed.*503.*The login is kept`, "call", "t_whoami")
	p.set(func() { p.down = false })
	matches(t, s.run("call", "t_whoami"), `^ann `)

	p.set(func() { clear(p.access); clear(p.refresh) })
	before = p.state()
	for range 2 {
		s.fails("^3 .*expired or was revoked. Run `patchbay login t`", "call", "t_whoami")
	}
	if n := p.state().refreshes - before.refreshes; n != 1 {
		t.Errorf("a revoked token was tried %d times, want 1", n)
	}

	s.mustLogin()
	p.set(func() { p.down = true })
	matches(t, s.run("logout", "t"), `deleted here, but were not revoked.*503`)
}

func TestARunningGatewayFollowsLogins(t *testing.T) {
	t.Parallel()
	p := newProvider(t)
	s := p.site(t, "")
	c, _ := s.stdio(`{}`)
	eventually(t, "it backs off", func() bool { return strings.Contains(c.call("t_whoami", `{}`), "started again in") })
	s.mustLogin()
	matches(t, c.call("t_whoami", `{}`), `^ann `)

	p.set(func() { clear(p.access) }) // so the call itself gets the last two tokens
	matches(t, c.call("t_leak", `{}`), `^(\[masked by patchbay\] ?){4}$`)

	p.set(func() { p.down = true }) // so the token stays valid
	s.run("logout", "t")
	matches(t, c.call("t_whoami", `{}`), "Run `patchbay login t`")
}

func TestALoginBringsToolsToARunningGateway(t *testing.T) {
	t.Parallel()
	p := newProvider(t)
	s := p.site(t, "")
	c, _ := s.stdio(`{}`)
	if list := c.request("tools/list", `{}`); strings.Contains(list, "t_whoami") {
		t.Fatalf("listed with no login: %s", list)
	}
	s.mustLogin()
	for listed := false; !listed; {
		c.await("notifications/tools/list_changed")
		listed = strings.Contains(c.request("tools/list", `{}`), "t_whoami")
	}
	p.set(func() { p.account = "bob" })
	s.mustLogin()
	eventually(t, "the list is the new account's", func() bool { return strings.Contains(c.request("resources/list", `{}`), "inbox:bob") })
}

func TestLoginToTheTypeScriptSDKsServer(t *testing.T) {
	t.Parallel()
	port, authPort := freePort(t), freePort(t)
	example := filepath.Join(testpeer.Env(t, "PATCHBAY_TEST_NODE_MODULES"), "@modelcontextprotocol/sdk/dist/esm/examples/server/simpleStreamableHttp.js")
	cmd := onLoopback(t, "node", example, "--oauth", "--oauth-strict")
	cmd.Env = append(cmd.Env, "MCP_PORT="+port, "MCP_AUTH_PORT="+authPort)
	start(t, cmd)
	awaitPort(t, port)
	awaitPort(t, authPort)
	s := newSite(t, fmt.Sprintf("[mcp_servers.t]\nurl = \"http://localhost:%s/mcp\"", port))
	s.fails("^3 .*Run `patchbay login t`", "call", "t_greet", "name=Ann")
	s.mustLogin()
	matches(t, s.run("call", "t_greet", "name=Ann"), `Hello, Ann`)
	matches(t, s.run("logout", "t"), `^Logged out`)
}

func TestEachUserHasTheirOwnLogin(t *testing.T) {
	t.Parallel()
	p := newProvider(t)
	s := p.site(t, "")
	tokens := map[string]string{}
	for _, user := range []string{"bob", "cy"} {
		token, err := s.command("token", "create", user).Output()
		check(t, err)
		tokens[user] = "Bearer " + strings.TrimSpace(string(token))
	}
	s.mustLogin()
	p.set(func() { p.account = "bob" })
	s.mustLogin("--user", "bob")
	url, _ := s.serveHTTP()
	bob, cy := dial(t, url, `{}`, "Authorization", tokens["bob"]), dial(t, url, `{}`, "Authorization", tokens["cy"])

	matches(t, bob.request("resources/list", `{}`), `inbox:bob`)
	matches(t, bob.call("t_whoami", `{}`), `^bob `)
	matches(t, s.run("call", "t_whoami"), `^ann `)
	if list := cy.request("resources/list", `{}`); strings.Contains(list, "inbox") {
		t.Errorf("a user with no login sees another's resources: %s", list)
	}
	matches(t, cy.call("t_whoami", `{}`), "Run `patchbay login t --user cy`")

	s.run("logout", "t", "--user", "bob")
	matches(t, bob.call("t_whoami", `{}`), "Run `patchbay login t --user bob`")
	matches(t, s.run("call", "t_whoami"), `^ann `)
}

func TestLoginsEndWithTheirServer(t *testing.T) {
	t.Parallel()
	p := newProvider(t)
	s := p.site(t, "")
	s.mustLogin()
	s.mustLogin("--user", "bob")
	matches(t, s.run("remove", "t", "--dry-run"), `2 logins to t would be deleted`)
	s.run("add", "t", "--replace", "--url", p.URL+"/mcp", "description=Tickets")
	matches(t, s.run("call", "t_whoami"), `^ann `)

	matches(t, s.run("remove", "t"), `Deleted 2 logins to t`)
	matches(t, s.run("add", "t", "--url", p.URL+"/mcp"), `needs a login`)
	s.mustLogin()
	matches(t, s.run("add", "t", "--replace", "--builtin", "system"), `Deleted 1 login to t`)

	var tokens []string
	p.set(func() {
		if tokens = p.issued; len(tokens) != 6 {
			t.Errorf("three logins got %d tokens", len(tokens))
		}
		for _, token := range tokens {
			if p.access[token] != nil || p.refresh[token] != nil {
				t.Error("a token was not revoked")
			}
		}
	})
	for _, token := range tokens {
		s.assertNotStored(token)
	}
}
