package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/patchbay/patchbay/internal/model"
	"github.com/patchbay/patchbay/internal/testpeer"
)

// A pacer is a Responses endpoint that replies at once, and notes when each request came.
// It takes the requests of any agent, which modeltest is too strict for.
type pacer struct {
	steps, width int    // it asks for width calls in each of so many steps
	tool         string // the members that name the tool and its arguments

	mu       sync.Mutex
	arrivals []time.Time
	last     []byte
}

func (p *pacer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/v1/responses" {
		http.NotFound(w, r)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.last, _ = io.ReadAll(r.Body)
	p.arrivals = append(p.arrivals, time.Now())
	items := []string{`{"type":"message","id":"m","role":"assistant","content":[{"type":"output_text","text":"Done."}]}`}
	if step := len(p.arrivals); step <= p.steps {
		items = nil
		for i := range p.width {
			items = append(items, fmt.Sprintf(`{"type":"function_call","call_id":"c%d_%d",%s}`, step, i, p.tool))
		}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, item := range items {
		fmt.Fprintf(w, "event: response.output_item.done\ndata: {\"type\":\"response.output_item.done\",\"item\":%s}\n\n", item)
	}
	fmt.Fprint(w, "event: response.completed\ndata: {\"type\":\"response.completed\",\"response\":{\"id\":\"r\"}}\n\n")
}

// measure reports an agent's median times: to its first request, for the step
// that first needs the server, and for each later step. The first run warms caches.
func (p *pacer) measure(b *testing.B, home string, command ...string) {
	times := map[string][]time.Duration{}
	run := func() {
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Dir, cmd.Env = home, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "CODEX_HOME=" + home, "PATCHBAY_HOME=" + home, "MODEL=mock", "MODEL_KEY=unused-key"}
		start := time.Now()
		out, err := cmd.CombinedOutput()
		p.mu.Lock()
		defer p.mu.Unlock()
		// This word is in each call, and in its result if it ran.
		if err != nil || bytes.Count(p.last, []byte("xyzzy")) != 2*p.steps*p.width {
			b.Fatalf("not every call ran (%v):\n%s", err, out)
		}
		times["start-ms"] = append(times["start-ms"], p.arrivals[0].Sub(start))
		for i := 1; i <= p.steps; i++ {
			unit := "step-ms"
			if i == 1 {
				unit = "first-step-ms"
			}
			times[unit] = append(times[unit], p.arrivals[i].Sub(p.arrivals[i-1]))
		}
		p.arrivals = nil
	}
	run()
	for clear(times); b.Loop(); {
		run()
	}
	for unit, all := range times {
		slices.Sort(all)
		b.ReportMetric(all[len(all)/2].Seconds()*1000, unit)
	}
}

func (p *pacer) serve(b *testing.B) (url string) {
	web := httptest.NewServer(p)
	b.Cleanup(web.Close)
	return web.URL + "/v1"
}

func (p *pacer) measurePatchbay(b *testing.B) {
	home := writeConfig(b, fixtureTable)
	if err := setModel(filepath.Join(home, "config.toml"), model.OpenAIResponses, p.serve(b)); err != nil {
		b.Fatal(err)
	}
	p.measure(b, home, "patchbay", "ask", "Go")
}

func writeConfig(b *testing.B, config string) (home string) {
	home = b.TempDir()
	if err := os.WriteFile(filepath.Join(home, "config.toml"), []byte(config), 0o600); err != nil {
		b.Fatal(err)
	}
	return home
}

// BenchmarkAgent has each agent make 20 calls in turn, with the same model and server. Both save the conversation.
func BenchmarkAgent(b *testing.B) {
	const steps, arguments = 20, `"arguments":"{\"text\":\"xyzzy\"}"`
	b.Run("patchbay", (&pacer{steps: steps, width: 1, tool: `"name":"fx_echo",` + arguments}).measurePatchbay)
	b.Run("codex", func(b *testing.B) {
		codex := testpeer.Program(b, "codex")
		p := &pacer{steps: steps, width: 1, tool: `"namespace":"mcp__fx","name":"echo",` + arguments}
		p.measure(b, writeConfig(b, fmt.Sprintf(codexOffline, p.serve(b))), codex, "exec", "--skip-git-repo-check", "Go")
	})
}

// BenchmarkParallelReads has eight reads of one second in one step.
func BenchmarkParallelReads(b *testing.B) {
	(&pacer{steps: 1, width: 8, tool: `"name":"fx_sleep","arguments":"{\"n\":1000,\"text\":\"xyzzy\"}"`}).measurePatchbay(b)
}

// codexOffline has Codex talk to one model, at the URL to be filled in, and to nothing else.
const codexOffline = `model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel = { exporter = "none", trace_exporter = "none", metrics_exporter = "none" }
features = { plugins = false, apps = false }

[model_providers.mock]
name = "mock"
base_url = %q
env_key = "MODEL_KEY"
wire_api = "responses"

` + fixtureTable + "required = true\n"

const fixtureTable = `[mcp_servers.fx]
command = "fixture"
args = ["-page", "0"]
`
