package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
)

func TestRemoteServersOnEveryTransport(t *testing.T) {
	t.Parallel()
	for transport, path := range map[string]string{"streamableHttp": "/mcp", "sse": "/sse"} {
		t.Run(transport, func(t *testing.T) {
			port := freePort(t)
			cmd := onLoopback(t, "mcp-server-everything", transport)
			cmd.Env = append(cmd.Env, "PORT="+port)
			start(t, cmd)
			awaitPort(t, port)
			c, _ := newSite(t, fmt.Sprintf("[mcp_servers.e]\nurl = \"http://127.0.0.1:%s%s\"", port, path)).stdio(allCapabilities)
			matches(t, c.call("e_get-sum", `{"a":2,"b":3}`), `is 5`)
			response := c.send("tools/call", toolCall("e_trigger-sampling-request", `{"prompt":"hi"}`))
			c.answer("sampling/createMessage", `{"role":"assistant","model":"m","content":{"type":"text","text":"sampled"}}`)
			matches(t, textOf(response()), `sampled`)
			matches(t, c.request("completion/complete", `{"ref":{"type":"ref/prompt","name":"e_completable-prompt"},"argument":{"name":"department","value":"E"}}`), `Engineering`)
		})
	}
}

func TestARemoteServerRestarts(t *testing.T) {
	t.Parallel()
	program := everythingServer(t)
	for _, mode := range []string{"-stateless=false", "-stateless=true"} {
		t.Run(mode, func(t *testing.T) {
			port := freePort(t)
			launch := func() *process {
				defer awaitPort(t, port)
				return start(t, exec.Command(program, "-http", "127.0.0.1:"+port, mode))
			}
			server := launch()
			c, _ := newSite(t, fmt.Sprintf("[mcp_servers.e]\nurl = \"http://127.0.0.1:%s\"", port)).stdio(`{}`)
			matches(t, c.call("e_test_simple_text", `{}`), `simple text`)
			server.kill()
			server = launch()
			matches(t, c.call("e_test_simple_text", `{}`), `simple text`)
			server.kill()
			matches(t, c.call("e_test_simple_text", `{}`), `^Error: .*server "e"`)
		})
	}
}

func TestABearerTokenReachesARemoteServer(t *testing.T) {
	inner := newSite(t, oneFixture)
	url, _ := inner.serveHTTP()
	outer := newSite(t, fmt.Sprintf("[mcp_servers.r]\nurl = \"%s/f\"\nbearer_token_env_var = \"INNER\"", url))
	t.Setenv("INNER", "wrong-token")
	out, code := outer.try("call", "r_echo")
	matches(t, fmt.Sprint(code, " ", out), `^3 .*401`)
	t.Setenv("INNER", inner.run("token"))
	matches(t, outer.run("call", "r_echo", "n=1"), `^{"n":1}$`)
}

func TestTasksAreRelayed(t *testing.T) {
	t.Parallel()
	c, _ := newSite(t, fmt.Sprintf("[mcp_servers.e]\ncommand = %q", onLoopback(t, "mcp-server-everything").Path)).stdio(`{}`)
	created := c.request("tools/call", `{"name":"e_simulate-research-query","arguments":{"topic":"tides"},"task":{"ttl":60000}}`)
	id := find(t, created, `"taskId":"e:[^"]+"`)
	matches(t, c.request("tasks/get", "{"+id+"}"), id)
	matches(t, c.request("tasks/list", "{}"), id)
	matches(t, textOf(c.request("tasks/result", "{"+id+"}")), `tides`)
	matches(t, c.request("tasks/get", `{"taskId":"other:1"}`), `no task`)
}

func TestARemoteServerThatHangsDoesNotHoldUpTheClient(t *testing.T) {
	t.Parallel()
	address, _ := newSite(t, oneFixture).serveHTTP("--no-auth")
	inner, err := url.Parse(address + "/f")
	check(t, err)
	proxy, told := httputil.NewSingleHostReverseProxy(inner), new(atomic.Bool)
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if bytes.Contains(body, []byte("roots/list_changed")) {
			told.Store(true)
			<-r.Context().Done()
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(remote.Close)

	c, _ := newSite(t, fmt.Sprintf("[mcp_servers.r]\nurl = %q\nprotocol = %q", remote.URL, sessions)).stdio(allCapabilities)
	matches(t, c.call("r_echo", `{"n":1}`), `"n":1`)
	c.write(`{"jsonrpc":"2.0","method":"notifications/roots/list_changed"}`)
	eventually(t, "the server is told", told.Load)
	matches(t, c.call("r_echo", `{"n":2}`), `"n":2`)
}

func TestAnErrorThatIsCutShortShowsNoPartOfASecret(t *testing.T) {
	t.Parallel()
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "bad token: "+r.Header.Get("Authorization"), http.StatusUnauthorized)
	}))
	t.Cleanup(remote.Close)
	token := strings.Repeat("long-token.", 50)
	out, _ := newSite(t, fmt.Sprintf("[mcp_servers.r]\nurl = %q\nhttp_headers.Authorization = 'Bearer %s'", remote.URL, token)).try("call", "r_echo")
	matches(t, out, `bad token: .*masked by patchbay`)
	lacks(t, out, "long-token")
}
