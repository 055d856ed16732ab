package config_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/patchbay/patchbay/internal/config"
)

// load reads content from a file with the given name, with only TOKEN, EMPTY and NESTED set.
func load(t *testing.T, name, content string) (*config.Config, error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(file, []byte(strings.ReplaceAll(content, "THIS_FILE", filepath.ToSlash(file))), 0o600); err != nil {
		t.Fatal(err)
	}
	return config.Source{
		File: file,
		LookupEnv: func(name string) (string, bool) {
			value, ok := map[string]string{"TOKEN": "t0ken", "EMPTY": "", "NESTED": "${TOKEN}"}[name]
			return value, ok
		},
		Secret: func(name string) (string, error) { return "secret-" + name, nil },
	}.Load()
}

func mustLoad(t *testing.T, name, content string) *config.Config {
	t.Helper()
	cfg, err := load(t, name, content)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const want = `{"command":"npx","args":["-y","汉"],"env":{"PORT":"80"}}`
	for name, clean := range map[string]string{
		"own.toml":      "[mcp_servers.a] # note\ncommand = 'npx'\nargs = [\n'-y', '汉',\n]\nenv.PORT = 80\n",
		"codex.toml":    "model = 'gpt-5'\n[tui]\nx = 1\n[mcp_servers.a]\ncommand = 'npx'\nargs = ['-y', '汉']\nrequired = true\n[mcp_servers.a.env]\nPORT = '80'\n",
		"claude.json":   "// note\n{\"mcpServers\": {\n\"a\": {\"type\": \"stdio\", \"command\": \"npx\", /* c */ \"args\": [\"-y\", \"汉\",], \"env\": {\"PORT\": 80}, \"cwd\": null},\n},\n} // end\n",
		"no-extension":  `{"servers": {"a": {"command": "npx", "args": ["-y", "汉"], "env": {"PORT": "80"}}}, "inputs": []}`,
		"OPENCODE.JSON": `{"mcp": {"a": {"type": "local", "command": ["npx", "-y", "汉"], "environment": {"PORT": "80"}}}}`,
		"zed.json":      `{"context_servers": {"a": {"command": {"path": "npx", "args": ["-y", "汉"], "env": {"PORT": "80"}}, "settings": {}}}}`,
	} {
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
		for form, content := range map[string]string{
			"clean": clean, "BOM": "\ufeff" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "UTF-16": utf16, "unended": strings.TrimSpace(clean),
		} {
			cfg := mustLoad(t, name, content)
			if got := string(cfg.Servers["a"].Entry().Value()); got != want || len(cfg.Warnings) > 0 || cfg.Foreign == (name == "own.toml") {
				t.Errorf("%s, %s: got %s, warnings %q, foreign %v", name, form, got, cfg.Warnings, cfg.Foreign)
			}
		}
	}
}

func TestExpansion(t *testing.T) {
	home, _ := os.UserHomeDir()
	for arg, want := range map[string]string{
		"${TOKEN}/${env:TOKEN}": "t0ken/t0ken", "${NOPE:-d}": "d", "${EMPTY:-d}": "d", "${EMPTY}": "", "${NESTED}": "${TOKEN}",
		"$${TOKEN}": "${TOKEN}", "$TOKEN": "$TOKEN", "${open": "${open", "${secret:x}": "secret-x", "~/a": home + "/a", "a~": "a~", "~a": "~a",
	} {
		server := mustLoad(t, "c.toml", "[mcp_servers.a]\ncommand = 'x'\nargs = ['"+arg+"']").Servers["a"]
		if server.Err != nil || server.Args[0] != want {
			t.Errorf("%s became %q, %v; want %q", arg, server.Args[0], server.Err, want)
		}
	}
}

func TestUnsetVariableDisablesItsServerAlone(t *testing.T) {
	cfg := mustLoad(t, "c.toml", `[mcp_servers]
a = { command = "x", env = { T = "${NOPE}" } }
b = { url = "http://127.0.0.1/mcp", bearer_token_env_var = "NOPE" }
c = { url = "http://127.0.0.1/mcp", bearer_token_env_var = "TOKEN", env_http_headers = { X = "NOPE" } }`)
	for _, name := range []string{"a", "b"} {
		if unset, ok := errors.AsType[*config.UnsetError](cfg.Servers[name].Err); !ok || unset.Name != "NOPE" {
			t.Errorf("%s: %v", name, cfg.Servers[name].Err)
		}
	}
	if c := cfg.Servers["c"]; c.Err != nil || len(c.Headers) != 1 || c.Headers["Authorization"] != "Bearer t0ken" {
		t.Errorf("c: %v, %v", c.Headers, c.Err)
	}
}

func TestDefaultServers(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for _, content := range []string{"", "[mcp_servers]\nsystem.builtin = 'system'\nfiles.builtin = 'files'"} {
		t.Chdir(t.TempDir())
		if servers := mustLoad(t, "c.toml", content).Servers; len(servers) != 2 || !slices.Equal(servers["files"].Roots, []string{"."}) {
			t.Errorf("in a project: %v", servers)
		}
		t.Chdir(home)
		if servers := mustLoad(t, "c.toml", content).Servers; len(servers) != 1 || servers["system"] == nil {
			t.Errorf("in the home directory: %v", servers)
		}
	}
	if servers := mustLoad(t, "c.toml", "[mcp_servers]").Servers; len(servers) != 0 {
		t.Errorf("with an empty table: %v", servers)
	}
}

func TestPatchbayNeverStartsItself(t *testing.T) {
	for content, kept := range map[string]bool{
		`{"mcpServers": {"p": {"command": "/bin/patchbay", "args": ["serve", "--host", "cursor", "--config", "/x"]}}}`: false,
		`{"mcpServers": {"p": {"command": "C:\\bin\\Patchbay.exe", "args": ["serve"]}}}`:                               false,
		`mcp_servers.p = { command = "patchbay", args = ["serve", "--config=THIS_FILE"] }`:                             false,
		`mcp_servers.p = { command = "patchbay", args = ["serve", "--config", "other.toml"] }`:                         true,
	} {
		if got := mustLoad(t, "config", content).Servers["p"] != nil; got != kept {
			t.Errorf("%s: kept = %v", content, got)
		}
	}
}

func TestDialects(t *testing.T) {
	for _, c := range []struct {
		dialect     config.Dialect
		entry, want string
	}{
		{config.Dialect{}, `{"args": ["${A}", "$A", "$${A}"], "timeout": 5}`, `{"args":["$${A}","$A","$$${A}"]}`},
		{config.Dialect{Variables: config.Braced}, `{"args": ["${A:-d}", "$A", "${env:A}"]}`, `{"args":["${A:-d}","$A","$${env:A}"]}`},
		{config.Dialect{Variables: config.Braced | config.Bare, TimeoutUnit: time.Millisecond},
			`{"httpUrl": "http://h/$A", "timeout": 1500, "excludeTools": ["x"], "headers": {"H": "pa$$word"}}`,
			`{"url":"http://h/${A}","disabled_tools":["x"],"tool_timeout_sec":1.5,"http_headers":{"H":"pa$$word"}}`},
		{config.Dialect{Variables: config.Editor}, `{"args": ["${env:A}", "${input:k}", "${userHome}", "${A}"], "disabled": true, "enabled": true}`,
			`{"args":["${A}","${secret:k}","${userHome}","$${A}"],"enabled":false}`},
		{config.Dialect{Variables: config.Curly}, `{"args": ["{env:A}", "{file:~/k}", "${A}"]}`, `{"args":["${A}","${file:~/k}","$${A}"]}`},
		{config.Dialect{Lenient: true}, `{"args": ["X:${A}", "${B}"], "env": {"A": "1", "B": "${B}"}}`, `{"args":["X:$${A}","${B}"],"env":{"A":"1","B":"${B}"}}`},
	} {
		doc, err := config.ParseDocument("c.json", []byte(`{"s": `+c.entry+`}`))
		if err != nil {
			t.Fatal(err)
		}
		server, err := doc.Server(c.dialect, "s")
		if err != nil {
			t.Fatal(err)
		}
		if got := string(server.Entry().Value()); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.entry, got, c.want)
		}
	}
}

func TestCredentials(t *testing.T) {
	server := &config.Server{
		Args: []string{"-y", "@acme/keychain-mcp", "some-long-word", "--api-key", "flag-value-1", "--token=flag-value-2", "--key", "/etc/ssl/k.pem",
			"Authorization: Bearer header-value", "postgres://me:hunter2@db/x", "--token", "${TOKEN}", "ghp_0123456789abcdefgh"},
		Env:            map[string]config.Scalar{"API_KEY": "env-value", "USE_TOKEN": "1", "KEY_FILE": "/etc/ssl/k.pem", "B_TOKEN": "${B_TOKEN}"},
		Headers:        map[string]config.Scalar{"Authorization": "Bearer short"},
		URL:            "https://h/mcp?api_key=query-value&page=2",
		BearerTokenVar: "SOME_TOKEN",
	}
	var got []string
	for _, c := range server.Credentials() {
		got = append(got, c.Value)
	}
	slices.Sort(got)
	want := []string{"env-value", "flag-value-1", "flag-value-2", "ghp_0123456789abcdefgh", "header-value", "hunter2", "query-value", "short"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestVariables(t *testing.T) {
	cfg, err := config.Parse("c.toml", []byte(`[mcp_servers]
a = { command = "${A}", args = ["${secret:s}", "$${NO}", "${userHome}", "${B:-d}"], env_vars = ["C"] }
b = { url = "http://h", bearer_token_env_var = "D", env_http_headers = { X = "A" } }
off = { command = "${NO}", enabled = false }`))
	if err != nil {
		t.Fatal(err)
	}
	if got := cfg.Variables(); !slices.Equal(got, []string{"A", "B", "C", "D"}) || cfg.Servers["a"].Command != "${A}" {
		t.Errorf("got %q, and the command is %q", got, cfg.Servers["a"].Command)
	}
}

func TestBracketsInTextAreNotNesting(t *testing.T) {
	pasted := strings.Repeat(`\"\u001b[0m{`, 2000)
	for name, content := range map[string]string{
		"c.json": `{"history": "` + pasted + `", /*` + pasted + `*/ "mcpServers": {"a": {"command": "x"}}} //` + pasted,
		"c.toml": `instructions = "` + pasted + `"` + "\n[mcp_servers.a]\ncommand = 'x'",
	} {
		if cfg := mustLoad(t, name, content); cfg.Servers["a"] == nil {
			t.Errorf("%s lost its server", name)
		}
	}
}
