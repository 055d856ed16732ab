package edit_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/edit"
)

func TestPrependRule(t *testing.T) {
	const table = "[[rules]]\ntools = \"a_*\"\nwhen = { path = \"C:\\\\x\" }\naction = \"allow\"\n"
	const old = "# never\n[[rules]]\ntools = '*'\naction = 'deny'\n"
	rule := config.Rule{Tools: config.Globs{"a_*"}, When: map[string]config.Globs{"path": {`C:\x`}}, Action: "allow"}
	for name, c := range map[string]struct{ before, after string }{
		"new file":             {"", table},
		"no rules":             {"max_tools = 3\n", "max_tools = 3\n\n" + table},
		"above a rule's notes": {"max_tools = 3\n\n" + old, "max_tools = 3\n\n" + table + "\n" + old},
		"inline list":          {"rules = []\n", `rules = [{ tools = "a_*", when = { path = "C:\\x" }, action = "allow" }, ]` + "\n"},
	} {
		t.Run(name, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "new", "config.toml")
			if c.before != "" {
				file = write(t, "config.toml", c.before)
			}
			for range 2 {
				if err := edit.PrependRule(file, rule); err != nil {
					t.Fatal(err)
				}
				if got := read(t, file); got != c.after {
					t.Fatalf("got\n%s\nwant\n%s", got, c.after)
				}
			}
		})
	}
}

func TestPrependRuleLeavesOtherFilesAlone(t *testing.T) {
	for _, before := range []string{"model = 'gpt-5'\n", `{"mcpServers": {}}`, "max_tools = \n"} {
		file := write(t, "config", before)
		if err := edit.PrependRule(file, config.Rule{Tools: config.Globs{"*"}, Action: "allow"}); err == nil || read(t, file) != before {
			t.Errorf("%q became %q, with error %v", before, read(t, file), err)
		}
	}
}

func write(t *testing.T, name, content string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func read(t *testing.T, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
