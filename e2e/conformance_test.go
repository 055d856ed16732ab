package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/patchbay/patchbay/internal/testpeer"
)

const (
	stateless = "2026-07-28"
	sessions  = "2025-11-25"
)

// impossible lists, by the client's revision, the scenarios that cannot pass with the server pinned to the other one.
var impossible = map[string]map[string]string{
	stateless: {
		"server-stateless:sep-2575-server-rejects-undeclared-capability": "an older server learns the capabilities once, for all clients",
		"server-stateless:sep-2575-missing-capability-http-400":          "likewise, so it has no missing capability to report",
		"input-required-result-basic-elicitation":                        "it wants the question's key, and an older server's question has none",
		"input-required-result-multiple-input-requests":                  "it wants three questions at once, which an older server sends as three requests",
		"input-required-result-ignore-extra-params":                      "it answers a question before it is asked, under a key that an older server does not have",
	},
	sessions: {
		"tools-call-sampling":          "the SDK's server refuses to run this tool in 2026-07-28",
		"tools-call-elicitation":       "likewise",
		"elicitation-sep1034-defaults": "likewise",
		"elicitation-sep1330-enums":    "likewise",
	},
}

// everythingServer builds the Go SDK's conformance server, which knows every revision.
func everythingServer(t *testing.T) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "everything.exe")
	out, err := exec.Command("go", "build", "-o", program, "github.com/modelcontextprotocol/go-sdk/conformance/everything-server").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return program
}

// onLoopback returns a command for a Node program whose servers then listen only on loopback.
func onLoopback(t *testing.T, program string, args ...string) *exec.Cmd {
	preload, err := filepath.Abs("testdata/loopback.cjs")
	check(t, err)
	cmd := exec.Command(testpeer.Program(t, program), args...)
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), fmt.Sprintf("NODE_OPTIONS=--require %q", preload), "GORACE="+raceOptions)
	return cmd
}

func conformance(t *testing.T, args ...string) string {
	t.Helper()
	out, err := onLoopback(t, "conformance", append(args, "--timeout", "120000")...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

func TestConformanceAsServer(t *testing.T) {
	t.Parallel()
	testpeer.Program(t, "conformance")
	server := everythingServer(t)
	for _, client := range []string{sessions, stateless} {
		for _, pinned := range []string{sessions, stateless} {
			t.Run(client+" to "+pinned, func(t *testing.T) {
				s := newSite(t, fmt.Sprintf("[mcp_servers.e]\ncommand = %q\nprefix = \"\"\nprotocol = %q", server, pinned))
				s.run("tools")
				url, _ := s.serveHTTP("--no-auth")
				args := []string{"server", "--url", url, "--requirements", client}
				if client != pinned {
					s.write("expected.yml", "server:\n- "+strings.Join(slices.Sorted(maps.Keys(impossible[client])), "\n- "))
					args = append(args, "--expected-failures", filepath.Join(s.dir, "expected.yml"))
				}
				matches(t, conformance(t, args...), `✓ tools-call-simple-text`)
			})
		}
	}
}

func TestConformanceAsClient(t *testing.T) {
	t.Parallel()
	for revision, scenarios := range map[string]string{
		sessions: "initialize tools_call elicitation-sep1034-client-defaults sse-retry",
		stateless: "tools_call request-metadata sep-2322-client-request-state http-standard-headers http-custom-headers " +
			"http-invalid-tool-headers json-schema-ref-no-deref",
	} {
		for scenario := range strings.FieldsSeq(scenarios) {
			t.Run(revision+" "+scenario, func(t *testing.T) {
				matches(t, conformance(t, "client", "--command", "conformance-client", "--scenario", scenario, "--spec-version", revision), `Passed: [1-9]`)
			})
		}
	}
}

// conformanceClient puts Patchbay in front of the suite's server, and uses all that it offers.
func conformanceClient() {
	home, err := os.MkdirTemp("", "conformance")
	if err != nil {
		log.Fatal(err)
	}
	config := fmt.Sprintf("[mcp_servers.s]\nurl = %q\nprefix = \"\"\n", os.Args[len(os.Args)-1])
	if err = os.WriteFile(filepath.Join(home, "config.toml"), []byte(config), 0o600); err == nil {
		err = useEverything(home)
	}
	if _ = os.RemoveAll(home); err != nil {
		log.Fatal(err)
	}
}

func useEverything(home string) error {
	ctx, cmd := context.Background(), exec.Command("patchbay", "serve")
	cmd.Env, cmd.Stderr = append(os.Environ(), "PATCHBAY_HOME="+home), os.Stderr
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ElicitationHandler: func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			content := map[string]any{}
			if form, _ := json.Marshal(req.Params.RequestedSchema); strings.Contains(string(form), `"confirmed"`) {
				content["confirmed"] = true
			}
			return &mcp.ElicitResult{Action: "accept", Content: content}, nil
		},
	})
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	var given struct{ ToolCalls []*mcp.CallToolParams }
	_ = json.Unmarshal([]byte(os.Getenv("MCP_CONFORMANCE_CONTEXT")), &given)
	calls := given.ToolCalls
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return err
		}
		if given.ToolCalls == nil && !strings.HasPrefix(tool.Name, "patchbay_") {
			calls = append(calls, &mcp.CallToolParams{Name: tool.Name, Arguments: map[string]any{"a": 5, "b": 3, "region": "north"}})
		}
	}
	// The suite judges what reaches its server, and some of these are meant to fail.
	for _, params := range calls {
		result, err := session.CallTool(ctx, params)
		shown, _ := json.Marshal(result)
		log.Println(params.Name, string(shown), err)
	}
	for resource, err := range session.Resources(ctx, nil) {
		if err == nil {
			_, _ = session.ReadResource(ctx, &mcp.ReadResourceParams{URI: resource.URI})
		}
	}
	for prompt, err := range session.Prompts(ctx, nil) {
		if err == nil {
			_, _ = session.GetPrompt(ctx, &mcp.GetPromptParams{Name: prompt.Name})
		}
	}
	return nil
}
