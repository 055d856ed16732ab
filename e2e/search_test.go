package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/patchbay/patchbay/internal/model"
)

// TestSearch's scenarios have the word model, as [TestAgent]'s do, and:
//
//	shared NAME       sets $SHARED to that folder of ../shared, or skips
//	embeddings FILE   starts an embeddings API at $EMBEDDINGS, which appends each text that it gets to FILE
func TestSearch(t *testing.T) {
	runScenarios(t, "search", commands{
		"model":      playModel(t, model.OpenAIChat),
		"embeddings": serveEmbeddings,
		"shared": func(ts *testscript.TestScript, _ bool, args []string) {
			ts.Setenv("SHARED", sharedFolder(ts.Value("T").(testscript.T), args[0]))
		},
	})
}

func sharedFolder(t interface{ Skip(...any) }, name string) string {
	dir, _ := filepath.Abs(filepath.Join("..", "..", "shared", name))
	if _, err := os.Stat(dir); err != nil {
		t.Skip("needs ../shared/" + name + " beside the checkout")
	}
	return dir
}

// serveEmbeddings has a model that knows two meanings: sleep, and all else.
func serveEmbeddings(ts *testscript.TestScript, _ bool, args []string) {
	journal, err := os.OpenFile(ts.MkAbs(args[0]), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	ts.Check(err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body struct{ Input []string }
		if r.URL.Path != "/v1/embeddings" || r.Header.Get("Authorization") != "Bearer embeddings-key" || json.NewDecoder(r.Body).Decode(&body) != nil {
			http.Error(w, `{"error":{"message":"Incorrect API key provided"}}`, http.StatusUnauthorized)
			return
		}
		var data []string
		for i, text := range body.Input {
			fmt.Fprintln(journal, text)
			vector := "[0,1]"
			if strings.Contains(text, "sleep") || strings.Contains(text, "siesta") {
				vector = "[1,0]"
			}
			data = append(data, fmt.Sprintf(`{"object":"embedding","index":%d,"embedding":%s}`, i, vector))
		}
		fmt.Fprintf(w, `{"object":"list","data":[%s]}`, strings.Join(data, ","))
	}))
	ts.Defer(func() { server.Close(); journal.Close() })
	ts.Setenv("EMBEDDINGS", server.URL+"/v1")
}

// patchbayWith returns a function that makes commands, all with one home and the given config.
func patchbayWith(t *testing.T, config string) func(args ...string) *exec.Cmd {
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "config.toml"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	return func(args ...string) *exec.Cmd {
		cmd := exec.Command("patchbay", args...)
		cmd.Env = append(os.Environ(), "PATCHBAY_HOME="+home, "PATCHBAY_CONFIG=", "GORACE="+raceOptions)
		return cmd
	}
}

func TestSearchCarriesQuestions(t *testing.T) {
	t.Parallel()
	const servers = "max_tools = 1\n[mcp_servers.f]\ncommand = 'fixture'\n"
	confirm := func(tools string) string { return servers + "[[rules]]\naction = 'confirm'\ntools = " + tools }
	const asking = `{"tool":"f_ask","arguments":{"text":"elicitation/create"}}`
	for name, c := range map[string]struct {
		config, args, approve, want string
		questions                   []string // the first word of each
	}{
		"a write runs":          {servers, `{"tool":"f_write","arguments":{"a":1}}`, "", `{"a":1}`, nil},
		"destruction asks once": {servers, `{"tool":"f_destroy","arguments":{"a":1}}`, "once", `{"a":1}`, []string{"f_destroy"}},
		"a no holds":            {servers, `{"tool":"f_destroy"}`, "no", "the user said no", []string{"f_destroy"}},
		"the server asks":       {servers, asking, "", `"name":"Ada"`, []string{"Your"}},
		"a rule for all":        {confirm("'*'"), asking, "once", `"name":"Ada"`, []string{"f_ask", "Your"}},
		"a rule for each":       {confirm("['patchbay_call', 'f_ask']"), asking, "once", `"name":"Ada"`, []string{"patchbay_call", "f_ask", "Your"}},
	} {
		for _, revision := range []string{"2025-11-25", "2026-07-28"} {
			t.Run(name+"/"+revision, func(t *testing.T) {
				var mu sync.Mutex
				var questions []string
				client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, &mcp.ClientOptions{
					ElicitationHandler: func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
						mu.Lock()
						defer mu.Unlock()
						questions = append(questions, strings.Fields(req.Params.Message)[0])
						if req.Params.Message == "Your name?" {
							return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"name": "Ada"}}, nil
						}
						return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"approve": c.approve}}, nil
					},
				})
				transport := &mcp.CommandTransport{Command: patchbayWith(t, c.config)("serve")}
				session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
				if err != nil {
					t.Fatal(err)
				}
				defer session.Close()
				result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "patchbay_call", Arguments: json.RawMessage(c.args)})
				if err != nil {
					t.Fatal(err)
				}
				mu.Lock()
				defer mu.Unlock()
				if got := result.Content[0].(*mcp.TextContent).Text; !strings.Contains(got, c.want) || !slices.Equal(questions, c.questions) {
					t.Errorf("got %s after questions from %q, want %s after %q", got, questions, c.want, c.questions)
				}
			})
		}
	}
}

func TestSearchQuality(t *testing.T) {
	t.Parallel()
	data, patchbay := sharedFolder(t, "toolsearch"), patchbayWith(t, "")
	// livemcp has too few cases to tune on, so its floor is only that of plain BM25.
	for set, floor := range map[string]float64{"toole": 0.68, "bfcl": 0.89, "livemcp": 0.58} {
		out, err := patchbay("eval", filepath.Join(data, set, "dev.jsonl"), "--tools", filepath.Join(data, set, "tools.json"), "--json").Output()
		var report struct {
			Cases  int
			HitAt1 float64 `json:"hit_at_1"`
			HitAt5 float64 `json:"hit_at_5"`
		}
		if err != nil || json.Unmarshal(out, &report) != nil || report.HitAt5 < floor {
			t.Errorf("%s: hit@5 is %v (%v), want at least %v", set, report.HitAt5, err, floor)
		}
		t.Logf("%s: %+v", set, report)
	}
}

func TestSearchKeepsTheListSmall(t *testing.T) {
	t.Parallel()
	whole, err := os.ReadFile(filepath.Join(sharedFolder(t, "toolsearch"), "livemcp", "tools.json"))
	var list struct{ Tools []json.RawMessage }
	if err != nil || json.Unmarshal(whole, &list) != nil {
		t.Fatalf("the tools cannot be read: %v", err)
	}
	byServer := map[string][]json.RawMessage{}
	for _, definition := range list.Tools {
		var tool struct{ Name string }
		_ = json.Unmarshal(definition, &tool)
		server, _, _ := strings.Cut(tool.Name, "_")
		byServer[server] = append(byServer[server], definition)
	}
	var config strings.Builder
	dir := t.TempDir()
	for server, tools := range byServer {
		file := filepath.Join(dir, server+".json")
		data, _ := json.Marshal(tools)
		if err := os.WriteFile(file, data, 0o600); err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(&config, "[mcp_servers.%s]\ncommand = 'fixture'\nargs = ['-tools', %q]\nprefix = ''\n", server, file)
	}
	patchbay := patchbayWith(t, config.String())
	if out, err := patchbay("tools").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	serve := patchbay("serve")
	serve.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"_meta":` +
		`{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}` + "\n")
	listed, err := serve.Output()
	if err != nil {
		t.Fatal(err)
	}
	for server := range byServer {
		if !strings.Contains(string(listed), `\n`+server+": ") {
			t.Errorf("the search tool does not say what %s is for", server)
		}
	}
	t.Logf("%d tools of %d servers: %d bytes in place of %d", len(list.Tools), len(byServer), len(listed), len(whole))
	if len(listed)*50 >= len(whole) {
		t.Errorf("the list is not under 2%% of the tools:\n%s", listed)
	}
}
