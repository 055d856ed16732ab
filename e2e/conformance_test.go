package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/lockedfile"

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

// refusals lists the scenarios in which Patchbay must give up, with the reason that it must give.
var refusals = map[string]string{
	"auth/scope-retry-limit":        `was not granted enough`,
	"auth/resource-mismatch":        `which is another resource`,
	"auth/metadata-issuer-mismatch": `does not match issuer`,
	"auth/iss-supported-missing":    `names "" as its issuer`,
	"auth/iss-wrong-issuer":         `as its issuer`,
	"auth/iss-unexpected":           `as its issuer`,
	"auth/iss-normalized":           `/" as its issuer`,
}

func TestConformanceAsClient(t *testing.T) {
	t.Parallel()
	for revision, required := range map[string]int{sessions: 18, stateless: 32} {
		t.Run(revision, func(t *testing.T) {
			work := &site{t, t.TempDir()}
			out := conformance(t, "client", "--command", fmt.Sprintf("conformance-client %q", work.dir), "--requirements", revision)
			_, unscored, _ := strings.Cut(out, "Not scored")
			passed := 0
			// The suite's exit code overlooks warnings, and how the client itself ended.
			for _, line := range regexp.MustCompile(`(?m)^✓ (\S+): [1-9]`).FindAllStringSubmatch(out, -1) {
				scenario := line[1]
				if strings.Contains(unscored, " "+scenario+" ") {
					continue
				}
				passed++
				matches(t, scenario+": "+work.read(filepath.Join(scenario, "outcome")), cmp.Or(refusals[scenario], `^\S+: <nil>$`))
			}
			if passed != required {
				t.Errorf("%d of %d required scenarios passed without a warning:\n%s", passed, required, out)
			}
		})
	}
}

// conformanceClient puts Patchbay in front of the suite's server, and uses all that it offers.
// Its arguments are a folder to work in and the server's URL.
func conformanceClient() {
	scenario := os.Getenv("MCP_CONFORMANCE_SCENARIO")
	if regexp.MustCompile(`^auth/(client-credentials|dpop|enterprise|wif)`).MatchString(scenario) {
		return // extensions, which Patchbay does not have and the suite does not score
	}
	// The suite starts all scenarios at once, and one of them times the client.
	unlock, err := lockedfile.MutexAt(filepath.Join(os.Args[1], "turn")).Lock()
	if err != nil {
		log.Fatal(err)
	}
	s := &site{dir: filepath.Join(os.Args[1], scenario)}
	use := useEverything
	if strings.HasPrefix(scenario, "auth/") {
		use = callAndLogIn
	}
	err = errors.Join(os.MkdirAll(s.dir, 0o700), os.WriteFile(filepath.Join(s.dir, "config.toml"), conformanceConfig(scenario, os.Args[2]), 0o600))
	if err == nil {
		err = use(s)
	}
	unlock()
	if err := os.WriteFile(filepath.Join(s.dir, "outcome"), fmt.Append(nil, err), 0o600); err != nil {
		log.Fatal(err)
	}
}

func conformanceConfig(scenario, url string) []byte {
	config := fmt.Appendf(nil, "[mcp_servers.s]\nurl = %q\nprefix = \"\"\n", url)
	var given struct {
		ID     string `json:"client_id"`
		Secret string `json:"client_secret"`
	}
	if _ = json.Unmarshal([]byte(os.Getenv("MCP_CONFORMANCE_CONTEXT")), &given); given.ID != "" {
		config = fmt.Appendf(config, "oauth = { client_id = %q, client_secret = %q }\n", given.ID, given.Secret)
	}
	if scenario == "auth/basic-cimd" { // it only compares this address, where another scenario would fetch it
		config = append(config, `oauth.client_metadata_url = "https://conformance-test.local/client-metadata.json"`...)
	}
	return config
}

// callAndLogIn calls a tool, and logs in whenever Patchbay says to. It would do
// so more often than the suite allows, so the limit that is tested is Patchbay's.
func callAndLogIn(s *site) error {
	for range 6 {
		data, err := s.command("call", "test-tool").CombinedOutput()
		if err == nil {
			return nil
		}
		out := string(data)
		if strings.Contains(out, "Run `patchbay login s`") {
			if out, err = s.login(followRedirects, "s"); err == nil {
				continue
			}
		}
		if !strings.Contains(out, "Run `patchbay login s`") {
			return fmt.Errorf("%w: %s", err, out)
		}
	}
	return errors.New("it asks for one login after another")
}

func useEverything(s *site) error {
	ctx, cmd := context.Background(), s.command("serve")
	cmd.Stderr = os.Stderr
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
