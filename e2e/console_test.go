package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/patchbay/patchbay/internal/auth/authtest"
	"github.com/patchbay/patchbay/internal/testpeer"
)

// console starts one, and returns its link or, for a team, its address.
func (s *site) console(flags ...string) string {
	s.t.Helper()
	return s.awaitLink(append([]string{"console", "--no-browser"}, flags...))
}

func (s *site) awaitLink(args []string, env ...string) string {
	s.t.Helper()
	cmd, stdout := s.command(args...), new(sharedBuffer)
	cmd.Stdout, cmd.Env = stdout, append(cmd.Env, env...)
	start(s.t, cmd)
	eventually(s.t, "the console prints its link", func() bool { return strings.HasSuffix(stdout.String(), "\n") })
	return strings.TrimSpace(stdout.String())
}

// A visitor uses the console's API as its page does.
type visitor struct {
	t                     testing.TB
	origin, cookie, proof string
}

func followLink(t *testing.T, link string) visitor {
	t.Helper()
	req, err := http.NewRequest(http.MethodGet, link, nil)
	check(t, err)
	resp, err := webClient.Transport.RoundTrip(req)
	check(t, err)
	defer resp.Body.Close()
	cookie := find(t, resp.Header.Get("Set-Cookie"), `^(\w+=\w+); Path=/; HttpOnly; SameSite=Strict$`)
	return visitor{t, "http://" + req.Host, cookie, find(t, resp.Header.Get("Location"), `^/#proof=(\w+)$`)}
}

func (m member) signIn(origin string) visitor {
	m.t.Helper()
	resp, err := fetch(m.t, http.MethodPost, origin+"/api/sign-in", "", m.bearer()...)
	proof := find(m.t, reply(resp, err), `^200 {"proof":"(\w+)"}`)
	return visitor{m.t, origin, find(m.t, resp.Header.Get("Set-Cookie"), `^\w+=\w+`), proof}
}

// ask posts body or, if that is "", gets.
func (v visitor) ask(path, body string, headers ...string) string {
	v.t.Helper()
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	return status(v.t, method, v.origin+"/api/"+path, body, append([]string{"Cookie", v.cookie, "Patchbay-Proof", v.proof}, headers...)...)
}

func (v visitor) await(path, text string) string {
	v.t.Helper()
	eventually(v.t, path+" has "+text, func() bool { return strings.Contains(v.ask(path, ""), text) })
	return v.ask(path, "")
}

func TestConsoleRefusals(t *testing.T) {
	t.Parallel()
	s := newSite(t, oneFixture+"[mcp_servers.g]\ncommand = 'fixture'\nenv = { API_TOKEN = 'hush-hush-hush-1234' }\n")
	out, code := s.try("console", "--http", "localhost")
	matches(t, fmt.Sprint(code, " ", out), `^2 .*has no port`)
	link := s.console()
	matches(t, link, `^http://127\.0\.0\.1:\d+/\?key=\w{26}$`)
	v, echo := followLink(t, link), requestText(1, "tools/call", toolCall("f_echo", `{"n":1}`))
	matches(t, status(t, http.MethodGet, link, ""), `^401`)
	for _, c := range []struct {
		path, body string
		headers    []string
		want       string
	}{
		{"request", echo, []string{"Origin", v.origin}, `^200 .*"result"`},
		{"request", echo, []string{"Cookie", ""}, `^401`},
		{"request", echo, []string{"Patchbay-Proof", ""}, `^401`},
		{"request", echo, []string{"Origin", "https://example.com"}, `^403`},
		{"request", echo, []string{"Origin", "http://127.0.0.1"}, `^403`},
		{"request", echo, []string{"Origin", "null"}, `^403`},
		{"calls", "", []string{"Host", "localhost.example.com"}, `^403`},
		{"sign-in", "{}", []string{"Authorization", "Bearer " + s.run("token")}, `^401 .*--team`},
		{"request", "{", nil, `^400`},
		{"request", requestText(1, "tasks/list", `{}`), nil, `^400`},
		{"request", requestText(1, "tools/call", toolCall("f_echo", `{"n":1,"n":2}`)), nil, `^200 .*"outcome":"invalid"`},
		{"request", requestText(1, "tools/call", toolCall("f_destroy", `{}`)), nil, `^200 .*input_required`},
		{"request", requestText(1, "tools/call", toolCall("g_env", `{}`)), nil, `API_TOKEN=\[masked`},
		{"calls?before=x", "", nil, `^400`},
		{"calls/999", "", nil, `^404`},
		{"conversations/none", "", nil, `^404`},
		{"servers/start", `{"name":"none"}`, nil, `^502 .*no enabled server`},
		{"approvals/call", `{"id":"none","choice":"once"}`, nil, `^404`},
		{"approvals/change", `{"id":"f/echo"}`, nil, `^409`},
		{"approvals/change", strings.Repeat(" ", 16<<20+1), nil, `^413 .*16 MiB`},
	} {
		matches(t, v.ask(c.path, c.body, c.headers...), c.want)
	}
	lacks(t, v.await("servers", "API_TOKEN"), "hush-hush")
	matches(t, v.ask("sign-out", "{}"), `^200`)
	matches(t, v.ask("calls", ""), `^401`)
}

func TestConsoleOpensABrowserWithALinkOfItsOwn(t *testing.T) {
	t.Parallel()
	s := newSite(t, oneFixture)
	s.write("browser", "#!"+testpeer.Program(t, "sh")+"\necho \"$1\" >\"$SITE/opened\"\n")
	check(t, os.Chmod(s.dir+"/browser", 0o700))
	printed := s.awaitLink([]string{"console", "--yes"}, "BROWSER="+s.dir+"/browser")
	eventually(t, "the browser is started", func() bool { return strings.HasSuffix(s.read("opened"), "\n") })
	followLink(t, strings.TrimSpace(s.read("opened")))
	matches(t, followLink(t, printed).ask("request", requestText(1, "tools/call", toolCall("f_destroy", `{}`))), `"result":{"content"`)
}

func TestConsolePagesThroughTheRecord(t *testing.T) {
	t.Parallel()
	s := newSite(t, oneFixture)
	host, _ := s.stdio(`{}`)
	for range 60 {
		host.call("f_echo", `{"text":"`+strings.Repeat("x", 300)+`end"}`)
	}
	v := followLink(t, s.console())
	first := v.await("calls", `"id":60,`)
	matches(t, first, `^200 {"calls":\[{"id":60,.*{"id":11,[^{]*{[^{]*"more":true}`)
	lacks(t, first, "xend")
	matches(t, v.ask("calls?before=11", ""), `^200 {"calls":\[{"id":10,.*{"id":1,.*"more":false}`)
	matches(t, v.ask("calls/7", ""), `xend`)
}

func TestConsoleForATeam(t *testing.T) {
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) { checkTeamConsole(t, "") })
	t.Run("PostgreSQL", func(t *testing.T) { checkTeamConsole(t, fmt.Sprintf("store = %q\n", newDatabase(t))) })
}

func checkTeamConsole(t *testing.T, store string) {
	s := newSite(t, store+oneFixture+"[[rules]]\ntools = 'f_pid'\nusers = 'alice'\naction = 'deny'\n")
	url, _ := s.serveHTTP()
	origin := s.console("--team", "--admin-group", "ops", "--yes")
	members := map[string]member{"alice": s.member(url, "alice", "--group", "admin"), "bob": s.member(url, "bob")}
	for name, m := range members {
		m.call("f_echo", `{"text":"of `+name+`"}`)
		m.call("f_destroy", `{"text":"of `+name+`"}`)
	}
	members["bob"].call("f_crash", `{}`)
	alice, admin := members["alice"].signIn(origin), s.member(url, "olga", "--group", "ops").signIn(origin)

	admin.await("servers", "out of cheese")
	admin.await("calls?outcome=faults&server=f&door=http&user=bob&tool=f_cr*", "f_crash")
	matches(t, admin.ask("calls?tool=f_echo", ""), `of alice.*of bob|of bob.*of alice`)
	matches(t, admin.ask("names", ""), `"tools":\["f_crash","f_destroy","f_echo"\],"servers":\["f"\],"doors":\["http"\],"users":\["alice","bob"\]`)
	matches(t, admin.ask("charts?tool=f_destroy", ""), `"errors":\[[\d,]*[12]\].*"count":2,"errors":2`)
	matches(t, alice.ask("calls", ""), `of alice`)
	for _, path := range []string{"calls", "calls?user=bob", "names", "approvals", "servers", "conversations"} {
		got := alice.ask(path, "")
		matches(t, got, `^200`)
		for _, others := range []string{"bob", "cheese", "f_pid"} {
			lacks(t, got, others)
		}
	}
	lacks(t, alice.ask("charts", ""), "f_crash")
	lacks(t, alice.ask("catalog", "")+alice.ask("search?q=pid", ""), "f_pid")
	matches(t, alice.ask("calls/"+find(t, admin.ask("calls?user=bob", ""), `"id":(\d+)`), ""), `^404`)
	matches(t, alice.ask("doctor", "{}"), `^403`)
	matches(t, alice.ask("approvals/change", "{}"), `^403`)
	matches(t, alice.ask("request", requestText(1, "tools/call", toolCall("f_destroy", `{}`))), `input_required`)
	admin.await("calls?user=alice&door=console", "f_destroy")

	decision := func(user, choice string) string {
		return fmt.Sprintf(`{"id":%q,"choice":%q}`, find(t, admin.ask("approvals", ""), `"id":"(\w+)","user":"`+user), choice)
	}
	matches(t, alice.ask("approvals/call", decision("bob", "once")), `^404`)
	matches(t, admin.ask("approvals/call", decision("bob", "always")), `^400`)
	matches(t, admin.ask("approvals/call", decision("bob", "once")), `^200`)
	matches(t, alice.ask("approvals/call", decision("alice", "once")), `^200`)
	matches(t, members["bob"].call("f_destroy", `{"text":"of bob"}`), `^{"text":"of bob"}`)

	matches(t, member{t, url, s.run("token")}.signIn(origin).ask("session", ""), `"user":"","admin":true`)
	s.run("token", "revoke", "alice")
	alice.await("calls", "401 ")
}

func TestConsoleForATeamOverTLS(t *testing.T) {
	t.Parallel()
	s, roots := newSite(t, "[team]\ntls_cert = '${SITE}/cert.pem'\ntls_key = '${SITE}/key.pem'"), x509.NewCertPool()
	roots.AddCert(authtest.Certificate(t, s.dir))
	origin := s.console("--team")
	req, err := http.NewRequest(http.MethodPost, origin+"/api/sign-in", nil)
	check(t, err)
	req.Host = "console.example.com"
	req.Header = http.Header{"Origin": {"https://" + req.Host}, "Authorization": {"Bearer " + s.member("", "alice").token}}
	resp, err := (&http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}).RoundTrip(req)
	matches(t, reply(resp, err), `^200`)
	matches(t, resp.Header.Get("Set-Cookie"), `; Secure`)
}
