package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// A client speaks JSON-RPC as plain text, on stdio or in an HTTP session.
type client struct {
	t        testing.TB
	write    func(string)
	incoming chan string
	// skipped has the messages that arrived while another was awaited.
	skipped []string
	lastID  int
}

func newClient(t testing.TB) *client { return &client{t: t, incoming: make(chan string, 1<<12)} }

// readLines takes messages from lines of stdio, a JSON body or an event stream.
func (c *client) readLines(r io.Reader) {
	for in := bufio.NewReader(r); ; {
		line, err := in.ReadString('\n')
		if line = strings.TrimSpace(strings.TrimPrefix(line, "data:")); strings.HasPrefix(line, "{") {
			c.incoming <- line
		}
		if err != nil {
			return
		}
	}
}

func initialize(capabilities string) string {
	return `{"protocolVersion":"` + sessions + `","capabilities":` + capabilities + `,"clientInfo":{"name":"test","version":"1"}}`
}

// stdio starts the gateway for a client with the given capabilities.
func (s *site) stdio(capabilities string, flags ...string) (*client, *process) {
	s.t.Helper()
	c, cmd := newClient(s.t), s.command(append([]string{"serve"}, flags...)...)
	stdin, err := cmd.StdinPipe()
	check(s.t, err)
	stdout, err := cmd.StdoutPipe()
	check(s.t, err)
	p := start(s.t, cmd)
	go c.readLines(stdout)
	c.write = func(line string) { _, _ = io.WriteString(stdin, line+"\n") }
	c.request("initialize", initialize(capabilities))
	return c, p
}

// fetch makes an HTTP request. headers are names and values in turn.
func fetch(t testing.TB, method, url, body string, headers ...string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	for header := range slices.Chunk(headers, 2) {
		if req.Header.Set(header[0], header[1]); header[0] == "Host" {
			req.Host = header[1]
		}
	}
	return webClient.Do(req)
}

var webClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}

// status makes an HTTP request, and returns its status, a space and its body.
func status(t testing.TB, method, url, body string, headers ...string) string {
	t.Helper()
	resp, err := fetch(t, method, url, body, headers...)
	check(t, err)
	defer resp.Body.Close()
	data, _ := io.ReadAll(resp.Body)
	return fmt.Sprintf("%d %s", resp.StatusCode, data)
}

func requestText(id int, method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, id, method, params)
}

// openSession returns the id of a new HTTP session.
func openSession(t testing.TB, url, capabilities string, headers ...string) string {
	t.Helper()
	resp, err := fetch(t, http.MethodPost, url, requestText(0, "initialize", initialize(capabilities)), headers...)
	check(t, err)
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	if resp.StatusCode != http.StatusOK {
		t.Fatalf("initialize: %s %s", resp.Status, body)
	}
	return resp.Header.Get("Mcp-Session-Id")
}

// dial opens an HTTP session and its stream.
func dial(t testing.TB, url, capabilities string, headers ...string) *client {
	t.Helper()
	c := newClient(t)
	headers = append(slices.Clone(headers), "Mcp-Session-Id", openSession(t, url, capabilities, headers...))
	var reading sync.WaitGroup
	t.Cleanup(reading.Wait)
	stream, err := fetch(t, http.MethodGet, url, "", headers...)
	check(t, err)
	reading.Go(func() {
		defer stream.Body.Close()
		c.readLines(stream.Body)
	})
	c.write = func(body string) {
		reading.Go(func() {
			if resp, err := fetch(t, http.MethodPost, url, body, headers...); err == nil {
				defer resp.Body.Close()
				c.readLines(resp.Body)
			}
		})
	}
	return c
}

// await returns the first message that matches pattern.
func (c *client) await(pattern string) string {
	c.t.Helper()
	return c.awaitFunc(pattern, regexp.MustCompile(pattern).MatchString)
}

func (c *client) awaitFunc(what string, wanted func(string) bool) string {
	c.t.Helper()
	for timeout := time.After(patience); ; {
		if i := slices.IndexFunc(c.skipped, wanted); i >= 0 {
			m := c.skipped[i]
			c.skipped = slices.Delete(c.skipped, i, i+1)
			return m
		}
		select {
		case m := <-c.incoming:
			c.skipped = append(c.skipped, m)
		case <-timeout:
			c.t.Fatalf("nothing matched %s among %.2000q", what, c.skipped)
		}
	}
}

// send makes a request, and returns the function that waits for its response.
func (c *client) send(method, params string) func() string {
	c.lastID++
	prefix := fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"`, c.lastID)
	c.write(requestText(c.lastID, method, params))
	return func() string {
		c.t.Helper()
		return c.awaitFunc(prefix, func(m string) bool {
			return strings.HasPrefix(m, prefix+"result") || strings.HasPrefix(m, prefix+"error")
		})
	}
}

func (c *client) request(method, params string) string {
	c.t.Helper()
	return c.send(method, params)()
}

func toolCall(tool, args string) string { return fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, args) }

// call returns the text of a tool's result, or the message of its error.
func (c *client) call(tool, args string) string {
	c.t.Helper()
	return textOf(c.request("tools/call", toolCall(tool, args)))
}

func textOf(response string) string {
	var m struct {
		Result struct{ Content []struct{ Text string } }
		Error  struct{ Message string }
	}
	_ = json.Unmarshal([]byte(response), &m)
	texts := []string{m.Error.Message}
	for _, block := range m.Result.Content {
		texts = append(texts, block.Text)
	}
	return strings.TrimSpace(strings.Join(texts, "\n"))
}

// answer waits for a request from the gateway, gives it result, and returns it.
func (c *client) answer(method, result string) string {
	c.t.Helper()
	question := c.await(`"id":\d+,"method":"` + method)
	c.write(`{"jsonrpc":"2.0",` + regexp.MustCompile(`"id":\d+`).FindString(question) + `,"result":` + result + `}`)
	return question
}

// onBothTransports runs a test with a client on stdio, and with one on HTTP.
func onBothTransports(t *testing.T, config, capabilities string, test func(*testing.T, *site, *client)) {
	t.Parallel()
	t.Run("stdio", func(t *testing.T) {
		s := newSite(t, config)
		c, _ := s.stdio(capabilities)
		test(t, s, c)
	})
	t.Run("http", func(t *testing.T) {
		s := newSite(t, config)
		url, _ := s.serveHTTP("--no-auth")
		test(t, s, dial(t, url, capabilities))
	})
}

// oneFixture is a config whose server f keeps a journal.
const oneFixture = `
[mcp_servers.f]
command = "fixture"
env = { JOURNAL = "${SITE}/journal" }
`
