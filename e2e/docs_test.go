package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/testpeer"
)

// typed returns the commands in a page's sh and console blocks, and the output that the console blocks show.
func typed(t *testing.T, page string) (script, shown string) {
	data, err := os.ReadFile("../" + page)
	check(t, err)
	for _, block := range regexp.MustCompile("(?ms)^```(sh|console)\n(.*?)^```").FindAllStringSubmatch(string(data), -1) {
		for line := range strings.Lines(block[2]) {
			if command, prompted := strings.CutPrefix(line, "$ "); prompted || block[1] == "sh" {
				script += command
			} else {
				shown += line
			}
		}
	}
	return strings.NewReplacer("go run ./cmd/patchbay", "patchbay", "go test", ": go test").Replace(script), shown
}

// A newcomer types the commands of these pages into a shell, in a clean home.
func TestTheFirstPagesWorkAsWritten(t *testing.T) {
	t.Parallel()
	shell := testpeer.Program(t, "sh")
	for _, c := range []struct{ page, peer, before string }{
		{page: "README.md"},
		{page: "docs/getting-started.md", peer: "mcp-server-everything"},
		{page: "docs/gateway.md"},
		{page: "docs/guards.md"},
		{page: "docs/sql.md", before: `mkdir ~/data; touch ~/data/shop.db; patchbay add seed --builtin sql dsn=~/data/shop.db write=true
			patchbay call seed_execute --yes sql="CREATE TABLE customers (id, name); INSERT INTO customers VALUES (1, 'Ada'), (2, NULL), (3, 'Bo')"`},
		{page: "docs/document-search.md", before: `mkdir -p ~/handbook/hr
			printf '# Travel policy\n\nBook early.\n\n## Hotels\n\nThe limit is 600 yuan a night. Keep each receipt.\n' > ~/handbook/hr/travel.md`},
	} {
		t.Run(c.page, func(t *testing.T) {
			t.Parallel()
			if c.peer != "" {
				testpeer.Program(t, c.peer)
			}
			script, shown := typed(t, c.page)
			matches(t, script, "patchbay")
			project := newSite(t, "")
			project.write("README.md", "Hello.")
			cmd := exec.Command(shell, "-exc", c.before+"\n"+script)
			cmd.Dir, cmd.Env = project.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GORACE=" + raceOptions}
			if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), shown) {
				t.Errorf("it ended with %v, and should show %q:\n%s", err, shown, out)
			}
		})
	}
}

// TestToolReference keeps docs/tools.md in step with the code. With PATCHBAY_TEST_UPDATE=1 it writes the page.
func TestToolReference(t *testing.T) {
	t.Parallel()
	s := newSite(t, `[mcp_servers]
		system = { builtin = "system" }
		files = { builtin = "files", write = true, roots = ["/"] }
		sql = { builtin = "sql", write = true, dsn = "postgres://localhost/db" }
		github = { builtin = "github", write = true }
		browser = { builtin = "browser", write = true }
		docs = { builtin = "docs", roots = ["/"] }`)
	var list struct {
		Tools []struct {
			Name, Description string
			Annotations       struct{ ReadOnlyHint, DestructiveHint bool }
			InputSchema       struct {
				Properties rawjson.Object
				Required   []string
			}
		}
	}
	out, err := s.command("tools", "--json").Output()
	check(t, err)
	check(t, json.Unmarshal(out, &list))
	page, server := "# Built-in tools\n\nThis page is generated from the code. A server has its write and destructive tools only with `write = true`.\n"+
		"Required arguments are in bold, and `patchbay tools TOOL` describes each.\n", ""
	for _, tool := range list.Tools {
		if prefix, _, _ := strings.Cut(tool.Name, "_"); prefix != server {
			server = prefix
			page += "\n## " + server + "\n\n| Tool | Class | Arguments | Description |\n| --- | --- | --- | --- |\n"
		}
		class, arguments := "write", []string(nil)
		if tool.Annotations.ReadOnlyHint {
			class = "read"
		} else if tool.Annotations.DestructiveHint {
			class = "destructive"
		}
		for _, property := range tool.InputSchema.Properties {
			if slices.Contains(tool.InputSchema.Required, property.Name) {
				property.Name = "**" + property.Name + "**"
			}
			arguments = append(arguments, property.Name)
		}
		description := strings.NewReplacer("|", `\|`, "\n", " ", "<", `\<`, "*", `\*`).Replace(tool.Description)
		page += fmt.Sprintf("| `%s` | %s | %s | %s |\n", tool.Name, class, strings.Join(arguments, ", "), description)
	}
	if os.Getenv("PATCHBAY_TEST_UPDATE") != "" {
		check(t, os.WriteFile("../docs/tools.md", []byte(page), 0o644))
	}
	if written, _ := os.ReadFile("../docs/tools.md"); strings.ReplaceAll(string(written), "\r\n", "\n") != page {
		t.Error("docs/tools.md is out of date. Run this test with PATCHBAY_TEST_UPDATE=1")
	}
}
