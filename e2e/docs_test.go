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

// A newcomer types the commands of these pages into a shell, in a clean home.
func TestTheFirstPagesWorkAsWritten(t *testing.T) {
	t.Parallel()
	shell := testpeer.Program(t, "sh")
	for _, page := range []string{"README.md", "README.zh-CN.md", "docs/gateway.md", "docs/guards.md"} {
		data, err := os.ReadFile("../" + page)
		check(t, err)
		script := "set -ex\n"
		for _, block := range regexp.MustCompile("(?ms)^```sh\n(.*?)^```").FindAllStringSubmatch(string(data), -1) {
			script += strings.NewReplacer("go run ./cmd/patchbay", "patchbay", "go test", ": go test").Replace(block[1])
		}
		project := newSite(t, "")
		project.write("README.md", "Hello.")
		cmd := exec.Command(shell, "-c", script)
		cmd.Dir, cmd.Env = project.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GORACE=" + raceOptions}
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(script, "patchbay") {
			t.Errorf("%s: %v\n%s", page, err, out)
		}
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
