package tool_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/patchbay/patchbay/tool"
)

const serveVariable = "TOOL_TEST_SERVE"

// TestMain lets the test binary be the server of a stdio test.
func TestMain(m *testing.M) {
	if os.Getenv(serveVariable) == "" {
		os.Exit(m.Run())
	}
	s, early := sample(), log.New(os.Stdout, "", 0)
	tool.Add(s, tool.Spec{Name: "noisy"}, func(context.Context, struct{}) (string, error) {
		fmt.Print("stray ")
		early.Print("line")
		return "quiet", nil
	})
	if err := s.Run(context.Background(), ""); err != nil {
		log.Fatal(err)
	}
}

func child() *exec.Cmd {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), serveVariable+"=1")
	return cmd
}

// serveHTTP runs s until the test ends, and returns its base URL.
func serveHTTP(t *testing.T, s *tool.Server) string {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	addr := free.Addr().String()
	free.Close()
	done := make(chan error, 1)
	go func() { done <- s.Run(t.Context(), strings.TrimPrefix(addr, "127.0.0.1")) }()
	for {
		if conn, err := net.Dial("tcp", addr); err == nil {
			conn.Close()
			break
		}
		select {
		case err := <-done:
			t.Fatal(err)
		case <-time.After(time.Millisecond):
		}
	}
	t.Cleanup(func() {
		if err := <-done; err != nil {
			t.Errorf("Run: %v", err)
		}
	})
	return "http://" + addr
}

func connect(t *testing.T, transport mcp.Transport, revision string, options *mcp.ClientOptions) *mcp.ClientSession {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, options)
	session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	if got := session.InitializeResult().ProtocolVersion; got != revision {
		t.Fatalf("speaking %s, want %s", got, revision)
	}
	return session
}

func call(t *testing.T, session *mcp.ClientSession, name string, args any) string {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: args, Meta: mcp.Meta{"progressToken": name}})
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return result.Content[0].(*mcp.TextContent).Text
}

func TestRunServesEveryRevision(t *testing.T) {
	url := serveHTTP(t, sample())
	for _, revision := range mcp.SupportedProtocolVersions() {
		t.Run("stdio "+revision, func(t *testing.T) { exercise(t, &mcp.CommandTransport{Command: child()}, revision) })
		t.Run("http "+revision, func(t *testing.T) { exercise(t, &mcp.StreamableClientTransport{Endpoint: url + "/mcp"}, revision) })
	}
	t.Run("sse", func(t *testing.T) { exercise(t, &mcp.SSEClientTransport{Endpoint: url + "/sse"}, "2024-11-05") })
}

func exercise(t *testing.T, transport mcp.Transport, revision string) {
	progress := make(chan string, 1)
	session := connect(t, transport, revision, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { progress <- r.Params.Message },
		ElicitationHandler: func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			if r.Params.Message == "Name?" {
				return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"name": "Ada"}}, nil
			}
			return &mcp.ElicitResult{Action: "accept"}, nil
		},
	})
	for _, tc := range []struct {
		tool string
		args any
		want string
	}{
		{"panic", nil, "Error: panic crashed"},
		{"echo", map[string]any{"id": 9007199254740993}, `{"id":9007199254740993,`},
		{"ask", nil, "Hello, Ada"},
		{"count", nil, "1"},
		{"work", nil, "done"},
	} {
		if got := call(t, session, tc.tool, tc.args); !strings.HasPrefix(got, tc.want) {
			t.Errorf("%s: got %s, want %s", tc.tool, got, tc.want)
		}
	}
	if got := <-progress; got != "half" {
		t.Errorf("progress %q", got)
	}
	want := "2"
	if _, overHTTP := transport.(*mcp.StreamableClientTransport); overHTTP && revision >= "2026" {
		want = "1"
	}
	if got := call(t, session, "count", nil); got != want {
		t.Errorf("the second count is %s, want %s", got, want)
	}
	if got, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "note://7"}); err != nil || got.Contents[0].Text != "text of note://7" {
		t.Errorf("resource: %v, %v", got, err)
	}
	if _, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "note://gone"}); err == nil || !strings.Contains(err.Error(), "not found") {
		t.Errorf("missing resource: %v", err)
	}
	got, err := session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "chase", Arguments: map[string]string{"id": "7"}})
	if err != nil || got.Messages[0].Content.(*mcp.TextContent).Text != "Chase 7, slow." {
		t.Errorf("prompt: %v, %v", got, err)
	}
}

func TestStrayOutputGoesToStderr(t *testing.T) {
	cmd, stderr := child(), new(bytes.Buffer)
	cmd.Stderr = stderr
	session := connect(t, &mcp.CommandTransport{Command: cmd}, "2025-11-25", nil)
	got := call(t, session, "noisy", nil)
	if err := session.Close(); err != nil || got != "quiet" || stderr.String() != "stray line\n" {
		t.Errorf("result %q, stderr %q, exit %v", got, stderr, err)
	}
}

func TestAskingAClientThatCannotAnswer(t *testing.T) {
	for _, revision := range []string{"2025-11-25", "2026-07-28"} {
		session := connect(t, &mcp.CommandTransport{Command: child()}, revision, nil)
		if got := call(t, session, "ask", nil); !strings.Contains(got, "this client cannot ask") {
			t.Errorf("%s: %s", revision, got)
		}
	}
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

func authenticated() *tool.Server {
	s := sample()
	s.Authenticate = func(_ context.Context, token string) (tool.Identity, error) {
		if user, ok := strings.CutPrefix(token, "key-"); ok {
			return tool.Identity{User: user}, nil
		}
		return tool.Identity{}, errors.New("unknown")
	}
	return s
}

func TestUsersHaveTheirOwnIdentityAndState(t *testing.T) {
	url := serveHTTP(t, authenticated())
	for _, revision := range []string{"2024-11-05", "2025-11-25", "2026-07-28"} {
		for _, user := range []string{"first", "second"} {
			client := &http.Client{Transport: bearer("key-" + user)}
			var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: url + "/mcp", HTTPClient: client}
			if revision == "2024-11-05" {
				transport = &mcp.SSEClientTransport{Endpoint: url + "/sse", HTTPClient: client}
			}
			session := connect(t, transport, revision, nil)
			if got := call(t, session, "who", nil) + call(t, session, "count", nil) + call(t, session, "count", nil); got != user+"12" {
				t.Errorf("%s as %s: %s", revision, user, got)
			}
		}
	}
}

func TestHTTPGuards(t *testing.T) {
	url := serveHTTP(t, authenticated())
	const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`
	for _, tc := range []struct {
		host, origin, token string
		want                int
	}{
		{"", "", "key-a", http.StatusOK},
		{"", "http://localhost:6274", "key-a", http.StatusOK},
		{"", "https://example.com", "key-a", http.StatusForbidden},
		{"", "http://localhost.example.com", "key-a", http.StatusForbidden},
		{"", "null", "key-a", http.StatusForbidden},
		{"example.com", "", "key-a", http.StatusForbidden},
		{"", "", "wrong", http.StatusUnauthorized},
		{"", "", "", http.StatusUnauthorized},
	} {
		req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, url+"/mcp", strings.NewReader(initialize))
		req.Host = tc.host
		req.Header = http.Header{"Origin": {tc.origin}, "Content-Type": {"application/json"}, "Accept": {"*/*"}}
		resp, err := bearer(tc.token).RoundTrip(req)
		if err != nil {
			t.Fatal(err)
		}
		resp.Body.Close()
		if resp.StatusCode != tc.want {
			t.Errorf("%+v: %s", tc, resp.Status)
		}
	}
}

type closer struct{ closed chan<- struct{} }

func (c *closer) Close() error {
	close(c.closed)
	return nil
}

func TestStateClosesWithItsSession(t *testing.T) {
	s, closed := tool.NewServer("s", ""), make(chan struct{})
	tool.Add(s, tool.Spec{Name: "open"}, func(ctx context.Context, _ struct{}) (string, error) {
		tool.State[closer](ctx).closed = closed
		return "open", nil
	})
	session := connect(t, &mcp.StreamableClientTransport{Endpoint: serveHTTP(t, s) + "/mcp"}, "2025-11-25", nil)
	call(t, session, "open", nil)
	session.Close()
	<-closed
}

func TestImportsNothingOfTheGateway(t *testing.T) {
	const modules = `{{with .Module}}{{if .Main}}{{$.ImportPath}}{{else}}{{.Path}}{{end}}{{end}}`
	out, err := exec.Command("go", "list", "-deps", "-f", modules, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	const allowed = " tool tooltest rawjson schema text weburl json jsonschema-go levenshtein uritemplate go-sdk asm encoding oauth2 sync sys time "
	for dependency := range strings.FieldsSeq(string(out)) {
		if !strings.Contains(allowed, " "+path.Base(strings.TrimSuffix(dependency, "/v3"))+" ") {
			t.Errorf("tool depends on %s", dependency)
		}
	}
}
