package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/patchbay/patchbay/internal/model/modeltest"
)

// TestHosts runs the scenarios of set-up and doctor. They also have:
//
//	finds LEVEL CAUSE FIX   the last report has one finding that matches both patterns
//	expand FILE…            puts the scenario's variables in for each @NAME@
//	append FILE LINE…       adds lines to a file
//	web                     serves at $WEB and $TLS, and refuses connections at $CLOSED
//	many-tools FILE N       writes a list of N tools for the fixture
//	scripted-model SCRIPT   serves a model at $MODEL
//	codex-model TOOL ARGS   serves at $MODEL one that has Codex call a tool, and says the result
func TestHosts(t *testing.T) {
	runScenarios(t, "hosts", commands{
		"finds": hostsFinds, "expand": hostsExpand, "append": hostsAppend, "web": hostsWeb, "many-tools": hostsManyTools,
		"scripted-model": hostsModel, "codex-model": hostsCodexModel,
	})
}

func hostsFinds(ts *testscript.TestScript, _ bool, args []string) {
	cause, fix := regexp.MustCompile(args[1]), regexp.MustCompile(args[2])
	for finding := range strings.SplitSeq(ts.ReadFile("stdout"), "\n\n") {
		before, after, _ := strings.Cut(finding, "\n  Fix: ")
		if strings.HasPrefix(finding, args[0]+": ") && cause.MatchString(before) && fix.MatchString(after) {
			return
		}
	}
	ts.Fatalf("no %s has the cause %q and the fix %q", args[0], cause, fix)
}

func hostsExpand(ts *testscript.TestScript, _ bool, files []string) {
	for _, file := range files {
		text := regexp.MustCompile(`@[A-Z]+@`).ReplaceAllStringFunc(ts.ReadFile(file), func(name string) string { return ts.Getenv(strings.Trim(name, "@")) })
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(text), 0o600))
	}
}

func hostsAppend(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(ts.ReadFile(args[0])+strings.Join(args[1:], "\n")+"\n"), 0o600))
}

func hostsManyTools(ts *testscript.TestScript, _ bool, args []string) {
	n, err := strconv.Atoi(args[1])
	ts.Check(err)
	tools := make([]string, n)
	for i := range tools {
		tools[i] = fmt.Sprintf(`{"name":"t%d","inputSchema":{"type":"object"}}`, i)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte("["+strings.Join(tools, ",")+"]"), 0o600))
}

func hostsWeb(ts *testscript.TestScript, _ bool, _ []string) {
	server := mcp.NewServer(&mcp.Implementation{Name: "web"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "hello", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}},
		func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "hello from the web"}}}, nil, nil
		})
	get := func(*http.Request) *mcp.Server { return server }
	streamable, mux := mcp.NewStreamableHTTPHandler(get, nil), http.NewServeMux()
	mux.Handle("/mcp", streamable)
	mux.Handle("/sse", mcp.NewSSEHandler(get, nil))
	mux.HandleFunc("/private", func(w http.ResponseWriter, r *http.Request) {
		if sent := r.Header.Get("Authorization"); sent != "Bearer right-token-0123" {
			http.Error(w, "not accepted: "+sent, http.StatusUnauthorized)
			return
		}
		streamable.ServeHTTP(w, r)
	})
	mux.HandleFunc("/oauth", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="http://`+r.Host+`/.well-known/oauth-protected-resource"`)
		w.WriteHeader(http.StatusUnauthorized)
	})
	mux.HandleFunc("/page", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Welcome</html>") })
	mux.HandleFunc("/status/{code}", func(w http.ResponseWriter, r *http.Request) {
		code, _ := strconv.Atoi(r.PathValue("code"))
		w.WriteHeader(code)
	})
	plain, secure := httptest.NewServer(mux), httptest.NewUnstartedServer(mux)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	// The near end of a connection is a port that stays ours, and where nothing listens.
	conn, err := net.Dial("tcp", plain.Listener.Addr().String())
	ts.Check(err)
	ts.Defer(func() {
		conn.Close()
		plain.CloseClientConnections()
		plain.Close()
		secure.Close()
	})
	ts.Setenv("WEB", plain.Listener.Addr().String())
	ts.Setenv("TLS", secure.Listener.Addr().String())
	ts.Setenv("CLOSED", conn.LocalAddr().String())
}

func hostsModel(ts *testscript.TestScript, _ bool, args []string) {
	server, err := modeltest.New(args[0])
	ts.Check(err)
	ts.Defer(func() { _ = server.Close() }) // the scenarios send wrong keys and names on purpose
	ts.Setenv("MODEL", server.URL)
	ts.Setenv("MODEL_KEY", modeltest.Key)
}

func hostsCodexModel(ts *testscript.TestScript, _ bool, args []string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Input []struct {
				Type   string
				Output json.RawMessage
			}
		}
		if json.NewDecoder(r.Body).Decode(&request) != nil || len(request.Input) == 0 {
			http.NotFound(w, r)
			return
		}
		item := fmt.Sprintf(`{"type":"function_call","call_id":"c1","namespace":"mcp__patchbay","name":%s,"arguments":%s}`, quote(args[0]), quote(args[1]))
		if last := request.Input[len(request.Input)-1]; last.Type == "function_call_output" {
			item = fmt.Sprintf(`{"type":"message","role":"assistant","content":[{"type":"output_text","text":%s}]}`, quote(string(last.Output)))
		}
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "data: {\"type\":\"response.output_item.done\",\"item\":%s}\n\n", item)
		fmt.Fprint(w, "data: {\"type\":\"response.completed\",\"response\":{\"id\":\"r1\"}}\n\n")
	}))
	ts.Defer(server.Close)
	ts.Setenv("MODEL", server.URL)
}
