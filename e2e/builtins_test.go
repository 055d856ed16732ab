package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/patchbay/patchbay/internal/sandbox"
	"github.com/patchbay/patchbay/internal/servers/github/githubtest"
	"github.com/patchbay/patchbay/internal/testpeer"
)

// TestBuiltins has the scenarios of the built-in servers and the sandbox. Besides
// the agent's model, they have these words:
//
//	github              serves a stand-in for GitHub at $URL, which takes $GITHUB_TOKEN
//	website             serves the folder site at $URL, and adds what is posted to the file posted
//	repeat N FILE       repeats the file's content N times
//	sandboxed PROGRAM…  like exec, but skips where there can be no sandbox
func TestBuiltins(t *testing.T) {
	runScenarios(t, "builtins", commands{
		"model": playModel(t, "openai-chat"),
		"github": func(ts *testscript.TestScript, _ bool, _ []string) {
			serveOnLoopback(ts, githubtest.New())
			ts.Setenv("GITHUB_TOKEN", githubtest.Token)
		},
		"website":   website,
		"repeat":    repeat,
		"sandboxed": sandboxed,
	})
}

func TestUsualStackHasFewDefinitionBytes(t *testing.T) {
	t.Parallel()
	// Those of server-filesystem 2026.8.31, dbhub 2.1.0, server-github 2025.4.8 and @playwright/mcp 0.0.88.
	const peerBytes = 12_958 + 1_468 + 15_827 + 21_831
	s := newSite(t, `[mcp_servers]
files = { builtin = "files", roots = "${SITE}", write = true }
sql = { builtin = "sql", dsn = "unopened.db", write = true }
github = { builtin = "github", write = true }
browser = { builtin = "browser", write = true }
`)
	list := jsontext.Value(s.run("tools", "--json"))
	check(t, list.Compact())
	if len(list) >= peerBytes/3 {
		t.Errorf("the definitions take %d bytes, and a third of the peers' is %d", len(list), peerBytes/3)
	}
}

func serveOnLoopback(ts *testscript.TestScript, handler http.Handler) {
	server := httptest.NewServer(handler)
	ts.Defer(server.Close)
	ts.Setenv("URL", server.URL)
}

func website(ts *testscript.TestScript, _ bool, _ []string) {
	posted, err := os.Create(ts.MkAbs("posted"))
	ts.Check(err)
	ts.Defer(func() { ts.Check(posted.Close()) })
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServer(http.Dir(ts.MkAbs("site"))))
	mux.HandleFunc("POST /", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a scenario checks what arrived
		fmt.Fprintf(posted, "%s %s %s\n", r.URL.Path, r.Header.Get("Authorization"), body)
		w.WriteHeader(http.StatusCreated)
		fmt.Fprint(w, `{"id":17}`)
	})
	serveOnLoopback(ts, mux)
}

func repeat(ts *testscript.TestScript, _ bool, args []string) {
	n, err := strconv.Atoi(args[0])
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(strings.Repeat(ts.ReadFile(args[1]), n)), 0o600))
}

func sandboxed(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[0], args[1:]...)
	if err != nil && !testpeer.Required() && strings.Contains(ts.ReadFile("stderr"), sandbox.ErrUnavailable.Error()) {
		ts.Value("T").(testscript.T).Skip(ts.ReadFile("stderr"))
	}
	ts.Check(err)
}
