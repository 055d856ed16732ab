package edit_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/edit"
)

func first([]config.Rule) int { return 0 }

func TestInsertRule(t *testing.T) {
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
				if err := edit.InsertRule(file, rule, first); err != nil {
					t.Fatal(err)
				}
				if got := read(t, file); got != c.after {
					t.Fatalf("got\n%s\nwant\n%s", got, c.after)
				}
			}
		})
	}
}

func TestInsertRuleMindsWhomARuleIsFor(t *testing.T) {
	const forAll, forSome = "[[rules]]\ntools = \"a\"\naction = \"allow\"\n", "[[rules]]\ntools = \"a\"\nusers = \"ann\"\ngroups = [\"x\", \"y\"]\naction = \"allow\"\n"
	file := write(t, "config.toml", "")
	for _, rule := range []config.Rule{
		{Tools: config.Globs{"a"}, Users: config.Globs{"ann"}, Groups: config.Globs{"x", "y"}, Action: "allow"},
		{Tools: config.Globs{"a"}, Action: "allow"},
	} {
		if err := edit.InsertRule(file, rule, first); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := read(t, file), forAll+"\n"+forSome; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestInsertRuleLeavesOtherFilesAlone(t *testing.T) {
	for _, before := range []string{"model = 'gpt-5'\n", `{"mcpServers": {}}`, "max_tools = \n"} {
		file := write(t, "config", before)
		if err := edit.InsertRule(file, config.Rule{Tools: config.Globs{"*"}, Action: "allow"}, first); err == nil || read(t, file) != before {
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
