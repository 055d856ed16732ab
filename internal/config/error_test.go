package config_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/patchbay/patchbay/internal/config"
)

// Each fault is on line 2 of its file.
var faults = []struct{ file, cause, corrected string }{
	{table("enabled = True"), "lower case", "enabled = true"},
	{table("command = npx"), "in quotes", `command = "npx"`},
	{table("command = npx\nargs = “a”"), "in quotes", `command = "npx"`},
	{table(`command = C:\bin\x.exe # mine`), "in quotes", `command = "C:\\bin\\x.exe" # mine`},
	{table("args = [-y, @a/b, c]"), "in quotes", `args = ["-y", "@a/b", "c"]`},
	{table(`cwd = "C:\Users\me"`), "backslash", `cwd = "C:\\Users\\me"`},
	{table(`cwd = "C:\temp\new"`), "backslash", `cwd = "C:\\temp\\new"`},
	{table("command = “npx”"), "curly", `command = "npx"`},
	{table("command\u00a0= 'npx'"), "non-breaking", `command = 'npx'`},
	{table(`command: "npx"`), "colon", `command = "npx"`},
	{table(`command = "npx",`), "comma", `command = "npx"`},
	{table(`command = "npx`), "closing quote", `command = "npx"`},
	{table(`args = ["a" "b"]`), "comma", `args = ["a", "b"]`},
	{table("args = [\"a\"\n\"b\"]"), "comma", `args = ["a",`},
	{table(`// note`), "comment", `# note`},
	{table(`enabled = "false"`), "without quotes", `enabled = false`},
	{table(`args = "-y pkg"`), "list", `args = ["-y", "pkg"]`},
	{table(`args = ["--port", 80]`), "in quotes", `args = ["--port", "80"]`},
	{table(`comand = "npx"`), `Did you mean "command"`, `command = "npx"`},
	{table(`headers = { a = "b" }`), `"http_headers"`, `http_headers = { a = "b" }`},
	{table(`env = { API_TOKEN = abcdef123456 }`), "in quotes", `env = { API_TOKEN = "***" }`},
	{table(`disabled = true`), "enabled = false", ""},
	{table(`tool_timeout_sec = -1`), "negative", ""},
	{table(`tool_timeout_sec = inf`), "a number", ""},
	{table(`pin = "tight"`), "lenient or strict", ""},
	{"\n[mcp_server.x]\ncommand = 'a'", `Did you mean "mcp_servers"`, "[mcp_servers.x]"},
	{"\n[mcpServers.x]\ncommand = 'a'", `Did you mean "mcp_servers"`, "[mcp_servers.x]"},
	{"\n[mcp_servers.x\ncommand = 'a'", "closing bracket", "[mcp_servers.x]"},
	{"\n[mcp_servers.my server]\n", "in quotes", `[mcp_servers."my server"]`},
	{"\n[[rules]]\naction = 'deny'", "matches nothing", ""},
	{"[[rules]]\nunless = 1", "The keys here are", ""},
	{"\na = " + strings.Repeat("[", 20000), "nested", ""},
	{"{\n\"a\": " + strings.Repeat(`["]", /* ] " */`, 2000), "nested", ""},
	{object(`"disabled": True`), "lower case", `"disabled": true`},
	{object(`'command': 'npx'`), "double quotes", `"command": "npx"`},
	{object(`'disabled': False`), "double quotes", `"disabled": false`},
	{object(`command: "npx"`), "key must be", `"command": "npx"`},
	{object(`"command": npx,`), "in quotes", `"command": "npx",`},
	{object(`“command”: “npx”`), "curly", `"command": "npx"`},
	{object(`"cwd": "C:\Users\me"`), "backslash", `"cwd": "C:\\Users\\me"`},
	{object("\"command\": \"npx\"\n\n\"args\": []"), "comma", `"command": "npx",`},
	{object(`"arg": []`), `Did you mean "args"`, `"args": []`},
	{object(`"env": {"A": "1", "A": "2"}`), "twice", ""},
	{"{\n\"mcpServer\": {}}", `Did you mean "mcpServers"`, `"mcpServers": {}}`},
	{"{\n\"mcpServers\": {}, \"mcpServers\": {}}", "twice", ""},
	{"{\n\"mcpServers\": []}", "must be a table", ""},
}

func table(line string) string  { return "[mcp_servers.a]\n" + line + "\nprefix = ''\n" }
func object(line string) string { return "{\"mcpServers\": {\"a\": {\n  " + line + "\n}}}\n" }

func TestFaultsGiveLineCauseAndCorrection(t *testing.T) {
	for _, c := range faults {
		for _, content := range []string{c.file, "\ufeff" + strings.ReplaceAll(c.file, "\n", "\r\n")} {
			_, err := config.Parse("config", []byte(content))
			fault, ok := errors.AsType[*config.Error](err)
			if !ok || fault.Line != 2 || fault.Column < 1 || !strings.Contains(fault.Cause, c.cause) || fault.Corrected != c.corrected {
				t.Errorf("%.80q\n got %v\nwant line 2, %q and %q", content, err, c.cause, c.corrected)
				break
			}
		}
	}
}

func TestUnknownKeyIsAWarning(t *testing.T) {
	cfg := mustLoad(t, "c.toml", table("flavour = 1"))
	if len(cfg.Warnings) != 1 || !strings.Contains(cfg.Warnings[0], `c.toml:2:1: unknown key "flavour"`) {
		t.Errorf("got %q", cfg.Warnings)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range faults {
		f.Add([]byte(c.file))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		cfg, err := config.Parse("config", data)
		if _, placed := errors.AsType[*config.Error](err); err != nil && !placed {
			t.Fatalf("an error without a place: %v", err)
		}
		if err != nil {
			return
		}
		for _, server := range cfg.Servers {
			if before, after := server.Entry().Value(), server.Clone().Entry().Value(); string(before) != string(after) {
				t.Fatalf("%s was read back as %s", before, after)
			}
		}
	})
}
