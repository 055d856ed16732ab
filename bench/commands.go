package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// A commandTrial is one row of the table of commands. See [run.fill] for the {placeholders}.
type commandTrial struct {
	name, args, want string
	input
	around
	config string // if not config.toml
	stdin  string // a file
	model  string // its script
	// visit says that the command prints an address for a browser, and serves that it then runs until it is ended.
	visit, serves bool
	loggedIn      bool // before each run
}

// elsewhere has the commands that need no row, and why.
var elsewhere = map[string]string{
	"call":       "a column of the table of tools",
	"ask":        "a column of the table of tools",
	"secret":     "only prints its help",
	"completion": "only prints its help",
}

func commandTrials() []commandTrial {
	const (
		copyServers = "cp servers.toml edited.toml"
		host        = "codex --file codex.toml"
		resetHost   = "cp servers.toml codex.toml; : >edited.toml"
	)
	servers, tools, calls := input{3, "servers"}, input{100, "tools"}, input{1000, "calls"}
	return []commandTrial{
		{name: "--version", want: "patchbay version"},
		{name: "help", want: "Usage:"},
		{name: "serve", stdin: "list.jsonl", want: "patchbay_search", input: tools, config: "many.toml"},
		{name: "tools", want: "many_filler_0099", input: tools, config: "many.toml"},
		{name: "tools --search", args: "process", want: "many_pid", input: tools, config: "many.toml"},
		{name: "resources", args: "file://{dir}/lines.txt", want: "The end", input: input{1000, "lines"}},
		{name: "prompts", args: "files_review path=lines.txt", want: "The start", input: input{1000, "lines"}},
		{name: "chat", stdin: "question.txt", model: "say Done.", want: "Done."},

		{name: "add", args: "new --builtin system", want: "added  1 tool", input: servers, config: "edited.toml", around: around{copyServers, "grep -q new edited.toml"}},
		{name: "remove", args: "s2", want: "s2", input: servers, config: "edited.toml", around: around{copyServers, "! grep -q '^s2 ' edited.toml"}},
		{name: "import", args: host, want: "s{size}", input: servers, config: "edited.toml", around: around{resetHost, "grep -q s{size} edited.toml"}},
		{name: "install", args: host, want: "codex.toml", input: servers, config: "edited.toml", around: around{resetHost, "grep -q patchbay codex.toml"}},
		{name: "install --move", args: host, want: "s{size}", input: servers, config: "edited.toml",
			around: around{resetHost, "grep -q s{size} edited.toml && patchbay --config edited.toml uninstall " + host}},
		{name: "uninstall", args: host, want: "codex.toml", input: servers, config: "edited.toml",
			around: around{resetHost + "; patchbay --config edited.toml install " + host, "cmp servers.toml codex.toml"}},
		{name: "secret set", args: "key a-long-value", want: "Stored", around: around{after: "patchbay secret remove key"}},
		{name: "secret list", want: "key", around: around{before: "patchbay secret set key a-long-value"}},
		{name: "secret remove", args: "key", around: around{"patchbay secret set key a-long-value", `test -z "$(patchbay secret list)"`}},
		{name: "login", args: "remote --no-browser", want: "Logged in", config: "remote.toml", visit: true},
		{name: "logout", args: "remote", want: "Logged out", config: "remote.toml", loggedIn: true},
		{name: "token", want: "{it}", around: around{before: "patchbay token"}},
		{name: "token create", args: "user{id}", want: "pbt_", around: around{after: "patchbay token list | grep -q user{id}"}},
		{name: "token list", want: "user{id}", around: around{before: "patchbay token create user{id}"}},
		{name: "token revoke", args: "user{id}", want: "Revoked", around: around{before: "patchbay token create user{id}"}},

		{name: "doctor", want: "All is well", input: servers, config: "servers.toml"},
		{name: "log", args: "--tool system_get_info", want: "system_get_info", input: calls},
		{name: "log --stats", want: "system_get_info", input: calls},
		{name: "console", args: "--no-browser", want: "<title>", visit: true, serves: true},
		{name: "approve", args: "{it} --deny", want: "Refused files_delete", config: "strict.toml",
			around: around{before: `sed 's/#/{n}/' delete.jsonl | patchbay --config strict.toml serve | sed -n 's/.*patchbay approve \(\w*\).*/\1/p'`}},
		{name: "lint", want: "filler_0099", input: tools, config: "many.toml"},
		{name: "eval", args: "cases.jsonl", want: "{size} cases: a right tool came first in 100.0%", input: input{50, "cases among 100 tools"}, config: "many.toml"},
		{name: "completion bash", want: "__start_patchbay"},
		{name: "completion zsh", want: "#compdef patchbay"},
		{name: "completion fish", want: "complete -c patchbay"},
		{name: "completion powershell", want: "Register-ArgumentCompleter"},
		{name: "__complete", args: "call many_f", want: "many_filler_0099", input: tools, config: "many.toml"},
	}
}

func (w *world) timeCommand(t commandTrial) (time.Duration, error) {
	return w.repeat(t.input, t.around, func(r run) (time.Duration, error) {
		if t.loggedIn {
			if _, err := w.visit(commandTrial{config: t.config}, "login", "remote", "--no-browser"); err != nil {
				return 0, err
			}
		}
		words := strings.Fields(t.name + " " + r.fill(t.args))
		if t.visit {
			return w.visit(t, words...)
		}
		cmd := w.patchbay(t.config, words...)
		if t.stdin != "" {
			stdin, err := os.Open(filepath.Join(w.dir, t.stdin))
			if err != nil {
				return 0, err
			}
			defer stdin.Close()
			cmd.Stdin = stdin
		}
		if t.model != "" {
			return withModel(t.model, cmd, t.want)
		}
		return timeToExit(cmd, r.fill(t.want))
	})
}

var address = regexp.MustCompile(`^\s*(http://127\.0\.0\.1:\S+)$`)

// visit times a command with a browser that fetches the address that it prints.
func (w *world) visit(t commandTrial, words ...string) (time.Duration, error) {
	cmd := w.patchbay(t.config, words...)
	_, inErr := cmd.StdinPipe() // held open, as a terminal would be
	out, outErr := cmd.StdoutPipe()
	cmd.Stderr = cmd.Stdout
	start := time.Now()
	if err := cmp.Or(inErr, outErr, cmd.Start()); err != nil {
		return 0, err
	}
	var said strings.Builder
	var failure error
	for lines := bufio.NewScanner(io.TeeReader(out, &said)); lines.Scan(); {
		if link := address.FindStringSubmatch(lines.Text()); link != nil {
			if failure = fetch(&said, link[1]); failure != nil || t.serves {
				_ = cmd.Process.Signal(os.Interrupt)
			}
		}
	}
	if err := cmp.Or(cmd.Wait(), failure); err != nil {
		return 0, fmt.Errorf("%w\n%.600s", err, &said)
	}
	return time.Since(start), holds(said.String(), t.want)
}

func fetch(into io.Writer, url string) error {
	resp, err := http.Get(url)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	_, err = io.Copy(into, resp.Body)
	return err
}
