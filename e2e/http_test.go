package e2e

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
)

func TestHTTPRefusals(t *testing.T) {
	t.Parallel()
	s := newSite(t, oneFixture)
	url, gateway := s.serveHTTP()
	matches(t, gateway.stderr.String(), `127\.0\.0\.1.*patchbay token`)
	bearer, hello, ping := "Bearer "+s.run("token"), requestText(1, "initialize", initialize(`{}`)), requestText(1, "ping", `{}`)
	session := openSession(t, url, `{}`, "Authorization", bearer)
	for _, c := range []struct {
		method, path, body string
		headers            []string
		want               string
	}{
		{"POST", "", hello, nil, `^200`},
		{"POST", "", hello, []string{"Authorization", ""}, `^401 .*patchbay token`},
		{"POST", "", hello, []string{"Authorization", bearer + "x"}, `^401`},
		{"POST", "", hello, []string{"Origin", "https://example.com"}, `^403`},
		{"POST", "", hello, []string{"Origin", "null"}, `^403`},
		{"POST", "", hello, []string{"Host", "localhost.example.com"}, `^403`},
		{"POST", "", hello, []string{"Content-Type", "text/plain"}, `^415`},
		{"POST", "/nobody", hello, nil, `^404 .*/mcp/NAME`},
		{"POST", "", "{", nil, `^400 .*-32700`},
		{"POST", "", `{"params":{"a":` + strings.Repeat("[", 100_000), nil, `^400 .*10,000 deep`},
		{"POST", "", ping, nil, `^400 .*Send initialize first`},
		{"POST", "", ping, []string{"Mcp-Session-Id", "old"}, `^404`},
		{"POST", "/f", ping, []string{"Mcp-Session-Id", session}, `^404`},
		{"POST", "", ping, []string{"Mcp-Session-Id", session, "Mcp-Protocol-Version", "1999-01-01"}, `^400 .*"supported"`},
		{"POST", "", "[" + ping + "]", []string{"Mcp-Session-Id", session}, `^200 \[{`},
		{"GET", "", "", nil, `^405`},
		{"DELETE", "", "", []string{"Mcp-Session-Id", session}, `^204`},
		{"POST", "", ping, []string{"Mcp-Session-Id", session}, `^404`},
	} {
		matches(t, status(t, c.method, url+c.path, c.body, append([]string{"Authorization", bearer}, c.headers...)...), c.want)
	}

	matches(t, dial(t, url, `{}`, "Authorization", bearer).call("f_echo", `{"n":1}`), `"n":1`)

	// A body that is too large is refused before it is sent.
	conn := rawRequest(t, url, fmt.Sprintf("Authorization: %s\r\nContent-Length: %d\r\n\r\n", bearer, 1<<30))
	reply := make([]byte, 1024)
	n, _ := conn.Read(reply)
	matches(t, string(reply[:n]), `(?s) 413 .*128 MiB`)
}

// rawRequest begins a POST, and leaves the rest of it and the reading to the test.
func rawRequest(t *testing.T, url, rest string) net.Conn {
	conn, err := net.Dial("tcp", strings.TrimSuffix(strings.TrimPrefix(url, "http://"), "/mcp"))
	check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	_, err = fmt.Fprint(conn, "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"+rest)
	check(t, err)
	return conn
}

func TestOneServerAlone(t *testing.T) {
	t.Parallel()
	url, _ := newSite(t, oneFixture+"[mcp_servers.system]\nbuiltin = \"system\"\n[[rules]]\ntools = \"f_pid\"\naction = \"deny\"").serveHTTP("--no-auth")
	c := dial(t, url+"/f", `{}`)
	if list := c.request("tools/list", `{}`); !strings.Contains(list, `"name":"echo"`) || strings.Contains(list, "get_info") {
		t.Errorf("tools/list: %s", list)
	}
	matches(t, c.call("echo", `{"n":1}`), `"n":1`)
	matches(t, c.call("pid", `{}`), `denied by rule 1`)
	matches(t, c.call("system_get_info", `{}`), `no tool`)
}

func TestClientsWithTheSameIDsGetTheirOwnAnswers(t *testing.T) {
	t.Parallel()
	url, _ := newSite(t, oneFixture).serveHTTP("--no-auth")
	var responses []func() string
	for i := range 8 {
		responses = append(responses, dial(t, url, `{}`).send("tools/call", toolCall("f_sleep", fmt.Sprintf(`{"n":%d}`, 800-100*i))))
	}
	for i, response := range responses {
		matches(t, textOf(response()), fmt.Sprintf(`^{"n":%d}$`, 800-100*i))
	}
}

func TestAClientThatDoesNotReadHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	s := newSite(t, "page_chars = 0"+oneFixture)
	url, _ := s.serveHTTP("--no-auth")
	body := requestText(1, "tools/call", toolCall("f_lines", `{"n":700000}`))
	conn := rawRequest(t, url, fmt.Sprintf("Mcp-Session-Id: %s\r\nContent-Length: %d\r\n\r\n%s", openSession(t, url, `{}`), len(body), body))
	_, err := conn.Read(make([]byte, 1))
	check(t, err)
	matches(t, dial(t, url, `{}`).call("f_echo", `{"n":1}`), `"n":1`)
}

func TestTooManyCallsAreRefusedAtOnce(t *testing.T) {
	t.Parallel()
	c, _ := newSite(t, oneFixture).stdio(`{}`)
	for range 1024 {
		c.send("tools/call", toolCall("f_sleep", `{"n":600000}`))
	}
	matches(t, c.call("f_echo", `{}`), `Too many requests.*1024`)
}

func TestCallsInFlightEndBeforeTheGatewayDoes(t *testing.T) {
	t.Parallel()
	url, gateway := newSite(t, oneFixture).serveHTTP("--no-auth")
	c := dial(t, url, `{}`)
	response := c.send("tools/call", `{"name":"f_sleep","arguments":{"n":1000},"_meta":{"progressToken":1}}`)
	c.await("notifications/progress")
	gateway.terminate(t)
	matches(t, textOf(response()), `^{"n":1000}$`)
	check(t, gateway.wait())
	if resp, err := fetch(t, http.MethodGet, url, ""); err == nil {
		t.Error("it still listens")
		_ = resp.Body.Close()
	}
}
