package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/patchbay/patchbay/internal/model/modeltest"
	"github.com/patchbay/patchbay/internal/servers/github/githubtest"
)

// A trial is a tool on inputs that grow with a size.
type trial struct {
	tool, what string
	usual      int
	args       func(size int) string
}

func trials(site string) []trial {
	format := func(f string) func(int) string { return func(size int) string { return fmt.Sprintf(f, size) } }
	fixed := func(args string) func(int) string { return func(int) string { return args } }
	return []trial{
		{"system_get_info", "", 0, fixed(`{}`)},
		{"files_read", "lines", 1000, format(`{"path":"lines%d.txt"}`)},
		{"files_list", "files", 300, format(`{"path":"tree%d"}`)},
		{"files_find", "files", 300, format(`{"path":"tree%d","pattern":"*77.md"}`)},
		{"files_search", "files", 300, format(`{"path":"tree%d","pattern":"w17 w\\d+3 ","regex":true}`)},
		{"files_write", "lines", 100, func(size int) string { return fmt.Sprintf(`{"path":"out.txt","content":%q}`, prose(size)) }},
		{"sql_schema", "", 0, fixed(`{}`)},
		{"sql_query", "rows grouped", 10_000, format(`{"sql":"SELECT city, avg(score) FROM t WHERE id <= %d GROUP BY city"}`)},
		{"docs%d_search", "documents", 300, fixed(`{"query":"w17 w230"}`)},
		{"github_list_issues", "", 0, fixed(`{"owner":"acme","repo":"app"}`)},
		{"api_lines", "lines", 100, format(`{"n":%d}`)},
		{"browser_open", "paragraphs", 100, format(`{"url":"` + site + `/lines?n=%d"}`)},
	}
}

func prose(lines int) string {
	var text strings.Builder
	random := rand.New(rand.NewPCG(uint64(lines), 0))
	for i := range lines * 12 {
		fmt.Fprintf(&text, "w%d%c", random.IntN(1+random.IntN(5000)), "           \n"[i%12])
	}
	return text.String()
}

const description = `{"openapi":"3.1.0","info":{"title":"t","version":"1"},"paths":{"/lines":{"get":{"operationId":"lines",
"parameters":[{"name":"n","in":"query","schema":{"type":"integer"}}],"responses":{}}}}}`

// sweepSite writes the trials' files, and returns the config that serves them.
func (b *bench) sweepSite(site, github string) (config string, err error) {
	root := filepath.Join(b.scratch, "sweep")
	files := map[string]string{"api.json": description, "lines1000.txt": prose(1000), "lines10000.txt": prose(10_000)}
	config = fmt.Sprintf(`[mcp_servers]
system = { builtin = "system" }
files = { builtin = "files", write = true, roots = [%q] }
sql = { builtin = "sql", dsn = %q }
github = { builtin = "github", api_url = %q, token = %q }
api = { builtin = "openapi", spec = %q, base_url = %q }
browser = { builtin = "browser", allow = ["127.0.0.1"] }
`, root, b.peer("data", "bench.db"), github, githubtest.Token, filepath.Join(root, "api.json"), site)
	for _, size := range []int{300, 3000} {
		config += fmt.Sprintf("docs%d = { builtin = 'docs', roots = [%q] }\n", size, filepath.Join(root, fmt.Sprint("tree", size)))
		for i := range size {
			files[fmt.Sprintf("tree%d/note%d.md", size, i)] = prose(20 + i%40)
		}
	}
	for name, content := range files {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700); err != nil {
			return "", err
		}
		if err := os.WriteFile(filepath.Join(root, name), []byte(content), 0o600); err != nil {
			return "", err
		}
	}
	return config + "[[rules]]\ntools = 'files_write'\naction = 'allow'\n", nil
}

// sweep times each trial through each interface, at its usual size and at ten times that, and then the other commands.
func (b *bench) sweep() error {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n, _ := strconv.Atoi(r.FormValue("n"))
		fmt.Fprint(w, "<!doctype html><p>"+strings.ReplaceAll(prose(n), "\n", "<p>"))
	}))
	defer site.Close()
	github := httptest.NewServer(githubtest.New())
	defer github.Close()
	config, err := b.sweepSite(site.URL, github.URL)
	if err != nil {
		return err
	}
	env, err := b.home(config)()
	if err != nil {
		return err
	}
	gateway := b.gateway(config)
	fmt.Print("\n| Tool | Input | stdio | HTTP | `call` | `ask` |\n| --- | --- | --- | --- | --- | --- |\n")
	for _, t := range trials(site.URL) {
		for size := t.usual; size <= 10*t.usual; size = max(10*size, 1) {
			l, input := load{tool: strings.Replace(t.tool, "%d", strconv.Itoa(size), 1), args: t.args(size), expect: "text", slow: true}, ""
			if size > 0 {
				input = fmt.Sprint(size, " ", t.what)
			}
			if err := printRow(fmt.Sprintf("`%s` | %s", strings.Replace(t.tool, "%d", "", 1), input),
				b.stdio(gateway, l), b.http(gateway, l), command(env, b.patchbay, "call", l.tool, "--args", l.args), b.ask(env, l)); err != nil {
				return err
			}
		}
	}
	fmt.Print("\n| Command | Start to exit |\n| --- | --- |\n")
	for _, line := range []string{"--version", "tools", "tools --search issues", "resources", "prompts", "lint files", "log", "log --stats", "approve", "secret list", "token"} {
		if err := printRow("`"+line+"`", command(env, append([]string{b.patchbay}, strings.Fields(line)...)...)); err != nil {
			return err
		}
	}
	return nil
}

// ask times a whole question, in which a scripted model makes one call.
func (b *bench) ask(env []string, l load) runner {
	return func() (sample, error) {
		model, err := modeltest.New(strings.Repeat(fmt.Sprintf("call %s %s\n\nlacks Error:\nsay Done.\n\n", l.tool, l.args), commandRuns))
		if err != nil {
			return sample{}, err
		}
		s, err := command(append(env, "KEY="+modeltest.Key), b.patchbay, "ask", "-m", modeltest.Model, "--base-url", model.URL, "--api-key-env", "KEY", "Go")()
		return s, cmp.Or(err, model.Close())
	}
}

func printRow(label string, runners ...runner) error {
	for _, run := range runners {
		s, err := run()
		if err != nil {
			return err
		}
		label += " | " + figure(s.P50/1000) + " ms"
	}
	fmt.Println("|", label, "|")
	return nil
}
