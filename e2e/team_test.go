package e2e

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	neturl "net/url"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/patchbay/patchbay/internal/auth/authtest"
)

func TestTeam(t *testing.T) { runScenarios(t, "team", nil) }

// A member is a user of a gateway, who speaks the revision without sessions.
type member struct {
	t          testing.TB
	url, token string
}

func (s *site) member(url string, userAndFlags ...string) member {
	s.t.Helper()
	return member{s.t, url, find(s.t, s.run(append([]string{"token", "create"}, userAndFlags...)...), `pbt_\w+`)}
}

func (m member) at(url string) member { return member{m.t, url, m.token} }

func (m member) bearer(more ...string) []string {
	return append([]string{"Authorization", "Bearer " + m.token}, more...)
}

// send makes a request about name, for a client with the given capabilities. params are an object's members.
func (m member) send(method, name, params, capabilities string, headers ...string) (*http.Response, error) {
	if params != "" {
		params += ","
	}
	params = fmt.Sprintf(`{%s"_meta":{"io.modelcontextprotocol/protocolVersion":%q,"io.modelcontextprotocol/clientCapabilities":%s}}`, params, stateless, capabilities)
	headers = append(m.bearer("Mcp-Protocol-Version", stateless, "Mcp-Method", method, "Mcp-Name", name), headers...)
	return fetch(m.t, http.MethodPost, m.url, requestText(1, method, params), headers...)
}

// reply returns a response's status, a space and its body, or the error. Any goroutine may use it.
func reply(resp *http.Response, err error) string {
	if err != nil {
		return err.Error()
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	return fmt.Sprintf("%d %s", resp.StatusCode, body)
}

func (m member) request(method, name, params, capabilities string, headers ...string) string {
	return reply(m.send(method, name, params, capabilities, headers...))
}

// call returns the text of a tool's result or, if the status is not 200, the whole reply.
func (m member) call(tool, args string, headers ...string) string {
	got := m.request("tools/call", tool, fmt.Sprintf(`"name":%q,"arguments":%s`, tool, args), `{}`, headers...)
	if body, ok := strings.CutPrefix(got, "200 "); ok {
		return textOf(body)
	}
	return got
}

func lacks(t testing.TB, got, unwanted string) {
	t.Helper()
	if strings.Contains(got, unwanted) {
		t.Fatalf("got %.2000s\nwant nothing of %s", got, unwanted)
	}
}

func beside(url, path string) string { return strings.TrimSuffix(url, "/mcp") + path }

func TestTeamTokens(t *testing.T) {
	s, alice, _ := pair(t, oneFixture)
	url, brief := alice.url, s.member(alice.url, "carol", "--expires", "1ms")
	matches(t, alice.call("f_echo", `{"n":1}`), `"n":1`)
	matches(t, brief.call("f_echo", `{}`), `^401 .*expired`)
	s.assertNotStored(alice.token)
	for _, header := range []string{"", "Bearer", "Bearer  ", alice.token, "Basic " + alice.token, "Bearer " + alice.token + "A", "Bearer " + alice.token[:20], "Bearer pbt_"} {
		matches(t, alice.call("f_echo", `{}`, "Authorization", header), `^401`)
	}
	matches(t, alice.at(url+"?access_token="+alice.token).call("f_echo", `{}`, "Authorization", ""), `^401`)

	// A revoked token gets nothing more, not even on the streams that it has open.
	session := openSession(t, url, `{}`, alice.bearer()...)
	stream, err := fetch(t, http.MethodGet, url, "", alice.bearer("Mcp-Session-Id", session)...)
	check(t, err)
	listening, err := alice.send("subscriptions/listen", "", `"notifications":{"toolsListChanged":true}`, `{}`)
	check(t, err)
	s.run("token", "revoke", alice.token)
	matches(t, alice.call("f_echo", `{}`), `^401 .*revoked`)
	for _, method := range []string{http.MethodPost, http.MethodGet, http.MethodDelete} {
		matches(t, status(t, method, url, requestText(1, "ping", `{}`), alice.bearer("Mcp-Session-Id", session)...), `^401`)
	}
	s.write("config.toml", oneFixture+"prefix = 'g'")
	matches(t, reply(stream, nil), `^200 :\s*$`)
	matches(t, reply(listening, nil), `^200 [^{]*{.*acknowledged.*\s*$`)
}

// withProvider starts a gateway that takes the provider's tokens.
func withProvider(t testing.TB, idp *authtest.Provider, config string) (s *site, url string) {
	port := freePort(t)
	s = newSite(t, fmt.Sprintf("%s\n[team]\nurl = 'http://127.0.0.1:%s'\noidc = { issuer = %q, scopes = 'tools' }", config, port, idp.Issuer))
	url, _ = s.serveHTTP("--http", port)
	return s, url
}

func TestTeamSignsInAtAProvider(t *testing.T) {
	t.Parallel()
	idp := authtest.New(t)
	s, url := withProvider(t, idp, oneFixture+"[[rules]]\ntools = 'f_pid'\ngroups = 'interns'\naction = 'deny'")

	// The official SDK follows the challenge to the provider.
	for _, resource := range []string{url, url + "/f"} {
		resp, err := fetch(t, http.MethodPost, resource, "{}")
		check(t, err)
		check(t, resp.Body.Close())
		challenges, err := oauthex.ParseWWWAuthenticate(resp.Header.Values("WWW-Authenticate"))
		check(t, err)
		about, err := oauthex.GetProtectedResourceMetadata(t.Context(), challenges[0].Params["resource_metadata"], resource, nil)
		check(t, err)
		matches(t, fmt.Sprintln(resp.StatusCode, challenges[0].Params["scope"], about.AuthorizationServers), `^401 tools \[`+idp.Issuer+`]`)
	}

	as := func(claims authtest.Claims) member {
		if _, ok := claims["scope"]; !ok {
			claims["scope"] = "tools"
		}
		return member{t, url, idp.Token(url, claims)}
	}
	matches(t, as(authtest.Claims{}).call("f_pid", `{}`), `^\d+$`)
	matches(t, as(authtest.Claims{"groups": []string{"interns"}}).call("f_pid", `{}`), `denied by rule 1`)
	matches(t, as(authtest.Claims{"aud": "https://other.example.com"}).call("f_pid", `{}`), `^401 .*audience`)
	matches(t, as(authtest.Claims{"iss": "https://other.example.com"}).call("f_pid", `{}`), `^401 .*issuer`)
	matches(t, as(authtest.Claims{"exp": time.Now().Unix() - 1}).call("f_pid", `{}`), `^401 .*expired`)
	matches(t, as(authtest.Claims{"scope": nil}).call("f_pid", `{}`), `^403 .*scope`)
	bob := s.member(url, "bob")
	matches(t, bob.call("f_pid", `{}`), `^\d+$`)

	// Other machines have a way in, so metrics are not for everyone.
	metrics := beside(url, "/metrics")
	matches(t, status(t, http.MethodGet, metrics, ""), `^401`)
	matches(t, status(t, http.MethodGet, metrics, "", bob.bearer()...), `^403`)
	matches(t, status(t, http.MethodGet, metrics, "", s.member(url, "prometheus", "--group", "metrics").bearer()...), `^200`)
}

func TestTeamOverTLS(t *testing.T) {
	t.Parallel()
	s, roots := newSite(t, "[team]\ntls_cert = '${SITE}/cert.pem'\ntls_key = '${SITE}/key.pem'"), x509.NewCertPool()
	roots.AddCert(authtest.Certificate(t, s.dir))
	url, _ := s.serveHTTP()
	token := s.member(url, "alice").token
	for _, h2 := range []bool{false, true} {
		transport, session := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: h2}, ""
		send := func(method, body string) (*http.Response, error) {
			req, err := http.NewRequest(method, url, strings.NewReader(body))
			check(t, err)
			req.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + token}, "Mcp-Session-Id": {session}}
			resp, err := transport.RoundTrip(req)
			if err != nil {
				return nil, err
			}
			if session = cmp.Or(session, resp.Header.Get("Mcp-Session-Id")); (resp.ProtoMajor == 2) != h2 {
				t.Errorf("it spoke %s", resp.Proto)
			}
			return resp, nil
		}
		matches(t, reply(send(http.MethodPost, requestText(1, "initialize", initialize(`{}`)))), `^200 .*serverInfo`)
		stream, err := send(http.MethodGet, "")
		check(t, err)
		matches(t, reply(send(http.MethodDelete, "")), `^204`)
		matches(t, stream.Header.Get("Content-Type")+" "+reply(stream, nil), `^text/event-stream 200 :`)
		transport.CloseIdleConnections()
	}
	matches(t, status(t, http.MethodGet, strings.Replace(beside(url, "/healthz"), "https", "http", 1), ""), `^400`)
}

func TestTeamPassesOnTheTraceButNotTheToken(t *testing.T) {
	t.Parallel()
	remote := newSite(t, oneFixture)
	remoteURL, _ := remote.serveHTTP("--no-auth")
	target, err := neturl.Parse(beside(remoteURL, ""))
	check(t, err)
	var seen sharedBuffer
	tap := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		fmt.Fprintln(&seen, r.In.Header)
		r.SetURL(target)
	}})
	t.Cleanup(tap.Close)
	s := newSite(t, fmt.Sprintf("[mcp_servers.r]\nurl = '%s/mcp/f'\nhttp_headers.X-Key = '${user_secret:key}'", tap.URL))
	s.run("secret", "set", "key@alice", "key-of-alice")
	url, _ := s.serveHTTP()
	alice := s.member(url, "alice")
	parent := func(n int) string { return fmt.Sprintf("00-%032d-00f067aa0ba902b7-01", n) }

	alice.call("r_echo", `{}`, "Traceparent", parent(1), "Tracestate", "a=b")
	alice.call("patchbay_batch", `{"calls":[{"tool":"r_echo"}]}`, "Traceparent", parent(2))
	alice.call("r_echo", `{}`, "Traceparent", "nonsense")
	dial(t, url, `{}`, alice.bearer("Traceparent", parent(9))...).request("tools/call", `{"name":"r_echo","_meta":{"traceparent":"`+parent(3)+`"}}`)
	for _, got := range []string{seen.String(), remote.read("journal")} {
		matches(t, got, `(?s)`+parent(1)+`.*a=b.*`+parent(2)+`.*`+parent(3))
		for _, unwanted := range []string{"nonsense", parent(9), alice.token} {
			lacks(t, got, unwanted)
		}
	}
	matches(t, seen.String(), `X-Key:\[key-of-alice]`)
}

func TestTeamOperations(t *testing.T) {
	t.Parallel()
	s := newSite(t, "colour = 1\n"+oneFixture)
	url, gateway := s.serveHTTP("--json")
	matches(t, gateway.stderr.String(), `^{"time":.*"WARN".*colour.*}\n{"time":.*serving`)
	matches(t, status(t, http.MethodGet, beside(url, "/healthz"), ""), `^200 ok`)
	matches(t, status(t, http.MethodGet, beside(url, "/readyz"), ""), `^200 ok`)
	alice := s.member(url, "alice")
	alice.call("f_echo", `{}`)
	alice.call("f_echo", `{}`, "Authorization", "")
	for i := range 3 {
		alice.call(fmt.Sprint("invented_", i), `{}`)
	}
	metrics := status(t, http.MethodGet, beside(url, "/metrics"), "")
	for _, line := range []string{
		`patchbay_calls_total{server="f",outcome="ok"} 1`, `patchbay_calls_total{server="",outcome="[^"]+"} 3`,
		`patchbay_call_duration_seconds_bucket{server="f",le="\+Inf"} 1`, `patchbay_requests_refused_total{status="401"} 1`,
		`patchbay_sessions 1`, `patchbay_child_processes [12]`, `# TYPE patchbay_calls_total counter`,
	} {
		matches(t, metrics, `(?m)^`+line+`$`)
	}
	lacks(t, metrics, "invented")
	lacks(t, metrics, "alice")
	matches(t, status(t, http.MethodGet, beside(url, "/metrics"), "", "Host", "example.com"), `^403`)
}

func TestTeamProcessesAreCapped(t *testing.T) {
	t.Parallel()
	s := newSite(t, "max_processes = 2\n"+oneFixture)
	url, _ := s.serveHTTP()
	alice, bob, carol := s.member(url, "alice"), s.member(url, "bob"), s.member(url, "carol")
	session := alice.bearer("Mcp-Session-Id", openSession(t, url, `{}`, alice.bearer()...))
	matches(t, status(t, http.MethodPost, url, requestText(1, "tools/call", toolCall("f_count", `{}`)), session...), `"text":"1"`)

	// Bob gets the place of the process that only listed the tools.
	matches(t, bob.call("f_count", `{}`), `^1$`)
	matches(t, carol.call("f_count", `{}`), `^429 .*max_processes`)
	bob.call("f_crash", `{}`)
	matches(t, bob.call("f_count", `{}`), `^1$`)

	matches(t, status(t, http.MethodDelete, url, "", session...), `^204`)
	eventually(t, "carol has alice's place", func() bool { return carol.call("f_count", `{}`) == "1" })
	matches(t, bob.call("f_count", `{}`), `^2$`)
	matches(t, status(t, http.MethodGet, beside(url, "/metrics"), ""), `patchbay_child_processes 2\n`)
}
