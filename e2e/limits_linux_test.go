package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/patchbay/patchbay/internal/model/modeltest"
)

const mib = 1 << 20

// A statedLimit is one that the docs give, and the way to come to it.
type statedLimit struct {
	name string
	// at must work and give within. One more, and far if it is set, must give beyond.
	at, far        int
	within, beyond string
	// peak bounds the resident memory of each try, in MiB.
	peak int64
	try  func(r *trial, n int) string
}

var statedLimits = []statedLimit{
	{"bytes in a message", 128*mib - 1, 300 * mib, `Created big`, `limit of 128 MiB`, 900, func(r *trial, n int) string {
		line := func(content string) string {
			return callLine("files_write", `{"path":"big","content":"`+content+`"}`)
		}
		return r.serve(line(strings.Repeat("x", n+1-len(line("")))))
	}},
	{"depth of a message", 10_000, 5_000_000, `"text":"1"`, `nested more than 10,000 deep`, 200, func(r *trial, n int) string {
		return r.serve(callLine("f_count", `{"a":`+strings.Repeat("[", n-3)+strings.Repeat("]", n-3)+`}`))
	}},
	{"values in a request", 4_000_000, 60_000_000, `"text":"1"`, `more than 4,000,000 values`, 800, func(r *trial, n int) string {
		const envelope = 15
		return r.serve(callLine("f_count", `{"a":[1`+strings.Repeat(",1", n-envelope-1)+`]}`))
	}},
	{"messages in a batch", 1024, 0, `^\[({"jsonrpc":"2.0","id":1,"result":{}},?)+\]\n$`, `A batch may have 1024`, 200, func(r *trial, n int) string {
		// No initialize comes first, since it would be in flight too.
		return r.cli("["+strings.Join(slices.Repeat([]string{requestText(1, "ping", `{}`)}, n), ",")+"]\n", "serve")
	}},
	{"items in a batch that is split", 10_000, 60_000_000, `^\[{.*A batch may have 1024`, `batch must be from 1 to 10000`, 800, func(r *trial, n int) string {
		return r.serve("[1" + strings.Repeat(",1", n-1) + "]\n")
	}},
	{"subscriptions", 10_000, 0, `"result":{}`, `10000`, 200, func(r *trial, n int) (last string) {
		c, gateway := r.stdio(`{}`)
		defer r.watch(gateway)()
		for i := range n {
			last = c.request("resources/subscribe", fmt.Sprintf(`{"uri":"fixture://items/%d"}`, i))
		}
		return last
	}},
	{"sessions", 20_000, 0, `^200`, `^429 .*20000 sessions`, 300, func(r *trial, n int) (last string) {
		url, gateway := r.serveHTTP("--no-auth")
		defer r.watch(gateway)()
		for range n {
			last = status(r.t, http.MethodPost, url, requestText(0, "initialize", initialize(`{}`)))
		}
		return last
	}},
	{"piped text", 8 * mib, 200 * mib, `Read\.`, `over 8 MiB`, 200, func(r *trial, n int) string { return r.ask(filled("", "word ", n)) }},
	{"a piped image", 3.75 * mib, 0, `Read\.`, `Scale it down`, 150, func(r *trial, n int) string { return r.ask(filled("GIF89a", "x", n)) }},
	{"an image file", 5 * mib, 200 * mib, `image/gif`, `over the limit of 5 MiB`, 150, func(r *trial, n int) string {
		r.work.write("a.gif", filled("GIF89a", "\x00", n))
		return r.cli("", "call", "--json", "files_read", "path=a.gif")
	}},
	{"text in a result", 8 * mib, 200 * mib, `^end\n$`, `Read on with`, 150, func(r *trial, n int) string {
		r.work.write("a", filled("", "1234567\n", n-5)+"\nend\n")
		return lastLine(r.cli("", "call", "files_read", "path=a"))
	}},
	{"a file to edit", 32 * mib, 200 * mib, `\+thread`, `over the limit of 32 MiB`, 300, func(r *trial, n int) string {
		r.work.write("a", filled("", "needle\n"+strings.Repeat("a\n", 200), n))
		return r.cli("", "call", "-y", "files_edit", "path=a", "old=needle", "new=thread", "all=true")
	}},
	{"a line to search", 16*mib - 1, 200 * mib, `^a:1:needle`, `line of over 16 MiB`, 150, func(r *trial, n int) string {
		r.work.write("a", filled("needle", "x", n)+"\n")
		return r.cli("", "call", "files_search", "path=a", "pattern=needle")
	}},
	{"entries in a list", 10_000, 0, `^9999\n$`, `the first 10000`, 100, func(r *trial, n int) string {
		for i := range n {
			r.work.write(strconv.Itoa(i), "")
		}
		return lastLine(r.cli("", "call", "files_list"))
	}},
	{"a document", 64 * mib, 0, `^\[1\] a.md`, `larger than 64 MiB`, 600, func(r *trial, n int) string {
		r.work.write("a.md", filled("needle ", strings.Repeat("some plain words ", 40)+"\n\n", n))
		return r.cli("", "call", "docs_search", "query=needle")
	}},
	{"a config", 64 * mib, 200 * mib, `"system"`, `larger than 64 MiB`, 400, func(r *trial, n int) string {
		r.write("config.toml", filled("", "# a comment\n", n))
		return r.cli("", "call", "system_get_info")
	}},
	{"depth of a config", 1000, 30_000_000, `"system"`, `nested more than 1,000 deep`, 400, func(r *trial, n int) string {
		r.write("host.json", `{"mcpServers":{"system":{"builtin":"system"}},"a":`+strings.Repeat("[", n-1)+strings.Repeat("]", n-1)+`}`)
		return r.cli("", "--config", filepath.Join(r.dir, "host.json"), "call", "system_get_info")
	}},
	{"a description in JSON", 100 * mib, 0, `^x\n$`, `larger than 100 MiB`, 700, func(r *trial, n int) string {
		return r.callAPI(filled(oneOperation, " ", n), 1)
	}},
	{"a description in YAML", 40 * mib, 0, `^x\n$`, `40 MiB for YAML`, 1400, func(r *trial, n int) string {
		const schema = "  - type: object\n    description: some words that describe it\n"
		head := "openapi: 3.0.0\npaths: {/: {get: {operationId: get}}}\nx-more:\n"
		return r.callAPI(filled(head+strings.Repeat(schema, (n-len(head))/len(schema)), "\n", n), 1)
	}},
	{"an API's response", 32 * mib, 1 << 30, `^x+\n$`, `larger than 32 MiB`, 300, func(r *trial, n int) string { return r.callAPI(oneOperation, n) }},
}

func TestLongStatedLimits(t *testing.T) {
	long(t)
	for _, limit := range statedLimits {
		for i, n := range []int{limit.at, limit.at + 1, limit.far} {
			if n == 0 {
				continue
			}
			t.Run(fmt.Sprintf("%s/%d", limit.name, n), func(t *testing.T) {
				work := &site{t, t.TempDir()}
				r := &trial{site: newSite(t, fmt.Sprintf(limitsConfig, work.dir)), work: work}
				forgetPeak(t)
				matches(t, limit.try(r, n), []string{limit.within, limit.beyond}[min(i, 1)])
				if t.Logf("%d MiB at the peak", r.peak); r.peak > limit.peak {
					t.Errorf("that is over %d MiB", limit.peak)
				}
			})
		}
	}
}

const limitsConfig = `[mcp_servers]
f.command = "fixture"
files = { builtin = "files", roots = %[1]q, write = true }
docs = { builtin = "docs", roots = %[1]q }
`

const oneOperation = `{"openapi":"3.0.0","paths":{"/":{"get":{"operationId":"get"}}}}`

// filled returns n bytes: head, and then filler over and over.
func filled(head, filler string, n int) string {
	return (head + strings.Repeat(filler, (n-len(head))/len(filler)+1))[:n]
}

func lastLine(s string) string { return s[strings.LastIndex(strings.TrimSuffix(s, "\n"), "\n")+1:] }

func callLine(tool, args string) string {
	return requestText(1, "tools/call", toolCall(tool, args)) + "\n"
}

// forgetPeak lowers this process's peak memory to what it now needs, since a child's count starts from there.
func forgetPeak(t testing.TB) {
	debug.FreeOSMemory()
	check(t, os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
}

// A trial runs Patchbay once, with its memory and time capped.
type trial struct {
	*site
	work *site // the folder that the tools reach
	peak int64 // MiB
}

// watch caps a process, and returns what ends it and takes its peak.
func (r *trial) watch(p *process) (end func()) {
	check(r.t, unix.Prlimit(p.Process.Pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: 3 << 30, Max: 3 << 30}, nil))
	overdue := time.AfterFunc(patience, func() { _ = p.Process.Kill() })
	return func() {
		_ = p.Process.Signal(syscall.SIGTERM)
		_ = p.wait()
		if !overdue.Stop() {
			r.t.Errorf("it took over %s", patience)
		}
		r.peak = p.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
	}
}

// cli returns what a command prints, whatever its exit code.
func (r *trial) cli(stdin string, args ...string) string {
	r.write("stdin", stdin)
	forgetPeak(r.t)
	input, err := os.Open(filepath.Join(r.dir, "stdin"))
	check(r.t, err)
	defer input.Close()
	var stdout bytes.Buffer
	cmd := r.command(args...)
	cmd.Stdin, cmd.Stdout = input, &stdout
	p := start(r.t, cmd)
	defer r.watch(p)()
	_, p.killed = p.wait(), true
	return stdout.String() + p.stderr.String()
}

// serve returns the answer to a line that follows initialize.
func (r *trial) serve(line string) string {
	out := r.cli(requestText(0, "initialize", initialize(`{}`))+"\n"+line, "serve")
	return regexp.MustCompile(`(?m)^{"jsonrpc":"2.0","id":0,.*\n`).ReplaceAllString(out, "")
}

func (r *trial) ask(piped string) string {
	model, err := modeltest.New("say Read.")
	check(r.t, err)
	defer model.Close() // its complaint is ignored, since beyond the limit it is not asked
	r.write("config.toml", fmt.Sprintf("[model]\nname = %q\nbase_url = %q\napi_key = %q", modeltest.Model, model.URL, modeltest.Key))
	return r.cli(piped, "ask", "Read this.")
}

// callAPI calls an operation that answers with so many bytes.
func (r *trial) callAPI(description string, size int) string {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for left := size; left > 0; left -= mib {
			if _, err := io.WriteString(w, strings.Repeat("x", min(left, mib))); err != nil {
				return
			}
		}
	}))
	defer api.Close()
	r.write("api", description)
	r.write("config.toml", fmt.Sprintf("[mcp_servers.api]\nbuiltin = 'openapi'\nspec = '${SITE}/api'\nbase_url = %q", api.URL))
	return r.cli("", "call", "api_get")
}
