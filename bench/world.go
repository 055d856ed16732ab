package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/patchbay/patchbay/internal/servers/github/githubtest"
)

// A world is a folder and a site that hold the trials' inputs, at scale times their usual size.
type world struct {
	*bench
	scale int
	dir   string
	site  *httptest.Server
	runs  int
}

const builtins = `[mcp_servers]
system = { builtin = "system" }
files = { builtin = "files", write = true, roots = ["{dir}"] }
sql = { builtin = "sql", write = true, dsn = "{dir}/data.db" }
docs = { builtin = "docs", roots = ["{dir}/tree"] }
github = { builtin = "github", write = true, api_url = "{site}", token = "` + githubtest.Token + `" }
api = { builtin = "openapi", spec = "{dir}/api.json", base_url = "{site}" }
browser = { builtin = "browser", write = true, allow = ["127.0.0.1"] }
`

func (b *bench) newWorld(scale int) (*world, error) {
	w := &world{bench: b, scale: scale, dir: filepath.Join(b.scratch, fmt.Sprint("world", scale)), site: newSite(scale)}
	for name, content := range w.files() {
		name = filepath.Join(w.dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600)); err != nil {
			return nil, err
		}
	}
	// The servers' lists are cached, the database and the index made, and calls recorded, as for anyone who has used Patchbay.
	_, err := w.shell(`set -e; : >data.db; patchbay call sql_execute --args @data.json; patchbay call docs_search query=note
		patchbay --config many.toml tools; patchbay --config servers.toml tools; patchbay serve <calls.jsonl`)
	return w, err
}

func (w *world) files() map[string]string {
	upstream := fmt.Sprintf(`command = %q, args = ["upstream", "-tools", "#"]`, w.peer("mcpload"))
	files := map[string]string{
		"config.toml":  run{world: w}.fill(builtins) + "[[rules]]\ntools = '*'\naction = 'allow'\n",
		"strict.toml":  run{world: w}.fill(builtins),
		"remote.toml":  "mcp_servers.remote.url = '" + w.site.URL + "/mcp'",
		"many.toml":    "[mcp_servers]\nmany = { " + strings.Replace(upstream, "#", strconv.Itoa(100*w.scale), 1) + " }\n[[rules]]\ntools = 'patchbay_call'\naction = 'allow'\n",
		"servers.toml": "[mcp_servers]\n" + numbered(3*w.scale, "s# = { "+upstream+" }\n", ""),
		"api.json":     description,
		"lines.txt":    document(1000 * w.scale),
		"cases.jsonl":  numbered(50*w.scale, `{"query":"which process id has server #?","tools":["many_pid"]}`, "\n"),
		"question.txt": "Go\n",
		"list.jsonl":   initialize + request("tools/list", "{}"),
		"long.jsonl":   initialize + toolCall{tool: "api_lines", args: "{}"}.request(),
		"calls.jsonl":  initialize + numbered(1000*w.scale, strings.Replace(toolCall{tool: "system_get_info", args: "{}"}.request(), `"id":1`, `"id":"#"`, 1), ""),
		"delete.jsonl": initialize + toolCall{tool: "files_delete", args: `{"path":"tree/note#.md"}`}.request(),
		"data.json": fmt.Sprintf(`{"sql":%q}`, numbered(10*w.scale, "CREATE TABLE table# (id INTEGER PRIMARY KEY, t INTEGER REFERENCES t, name TEXT, made TEXT);", "")+
			"CREATE TABLE t (id INTEGER PRIMARY KEY, city TEXT, score REAL); INSERT INTO t WITH RECURSIVE n(i) AS "+
			fmt.Sprintf("(SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT %d)", 10_000*w.scale)+" SELECT i, 'city' || (i % 50), i % 997 FROM n"),
	}
	for i := range 300 * w.scale {
		files[fmt.Sprintf("tree/note%d.md", i)] = fmt.Sprintf("This is note %d of many.\n", i) + prose(20+i%40)
	}
	files["tree/note177.md"] += "Travel expenses are refunded monthly.\n"
	return files
}

// command returns a program that sees nothing of the user's own: no home, config or token.
func (w *world) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir = w.dir
	cmd.Env = []string{
		"HOME=" + w.dir + "-home", "PATCHBAY_HOME=" + w.dir + "-home", "PATCHBAY_CONFIG=" + w.dir + "/config.toml", "DO_NOT_TRACK=1",
		"PATH=" + w.peer("node", "bin") + ":" + os.Getenv("PATH"),
	}
	return cmd
}

func (w *world) patchbay(config string, args ...string) *exec.Cmd {
	cmd := w.command(w.bench.patchbay, args...)
	if config != "" {
		cmd.Env = append(cmd.Env, "PATCHBAY_CONFIG="+filepath.Join(w.dir, config))
	}
	return cmd
}

// shell runs a script, in which patchbay is the binary under test, and returns what it prints.
func (w *world) shell(script string) (string, error) {
	if script == "" {
		return "", nil
	}
	out, err := outputOf(w.command("sh", "-c", `patchbay() { "$0" "$@"; }; `+script, w.bench.patchbay))
	return strings.TrimSpace(string(out)), err
}

// numbered joins n copies of a pattern, in which # counts from 1.
func numbered(n int, pattern, separator string) string {
	copies := make([]string, n)
	for i := range copies {
		copies[i] = strings.ReplaceAll(pattern, "#", strconv.Itoa(i+1))
	}
	return strings.Join(copies, separator)
}

func document(lines int) string { return "The start\n" + prose(lines-2) + "The end\n" }

func prose(lines int) string {
	var text strings.Builder
	random := rand.New(rand.NewPCG(uint64(lines), 0))
	for i := range lines * 12 {
		fmt.Fprintf(&text, "w%d%c", random.IntN(1+random.IntN(5000)), "           \n"[i%12])
	}
	return text.String()
}
