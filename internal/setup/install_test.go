package setup_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/edit"
	"github.com/patchbay/patchbay/internal/gateway"
	"github.com/patchbay/patchbay/internal/hosts"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/secret"
	"github.com/patchbay/patchbay/internal/setup"
)

// hostConfig draws a config of h with a comment, a setting and some servers, as some editor would save it.
func hostConfig(t *rapid.T, h *hosts.Host) (names []string, data []byte) {
	pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(t, "") }
	file := edit.File{Path: "c.json", Text: "// mine\n{\n" + pick("  ", "\t") + `"theme": "dark"` + pick("", ",") + "\n}" + pick("", "\n")}
	if h.TOML() {
		file = edit.File{Path: "c.toml", Text: "# mine\ntheme = 'dark'" + pick("", "\n")}
	}
	names = rapid.SliceOfDistinct(rapid.SampledFrom([]string{"a", "files", "b.c", "d e", "汉"}), rapid.ID).Draw(t, "names")
	for _, name := range names {
		entry, _ := h.Write(&config.Server{
			Command: pick("one", `C:\two.exe`), Args: []string{pick("-y", `"quoted"`, "#")},
			Env: map[string]config.Scalar{"API_KEY": config.Scalar("literal-" + pick("token-1", "token-2"))},
		})
		if err := file.Set(entry.Value(), h.Dialect.Table, name); err != nil {
			t.Fatal(err)
		}
	}
	return names, []byte(pick("", "\ufeff") + strings.ReplaceAll(file.Text, "\n", pick("\n", "\r\n")))
}

func TestUninstallUndoesInstall(t *testing.T) {
	root, ctx := t.TempDir(), t.Context()
	t.Setenv("CLAUDE_CONFIG_DIR", root)
	rapid.Check(t, func(t *rapid.T) {
		check := func(err error) {
			t.Helper()
			if err != nil {
				t.Fatal(err)
			}
		}
		check(os.RemoveAll(root))
		check(os.Mkdir(root, 0o700))
		h, err := hosts.Find(rapid.SampledFrom(hosts.Names()).Draw(t, "host"))
		check(err)
		home, path := config.HomeAt(root), filepath.Join(root, "host"+filepath.Ext(h.Config.Find()))
		names, original := hostConfig(t, h)
		check(os.WriteFile(path, original, 0o600))
		run := func(fill func(*setup.Plan) error) *setup.Result {
			plan, err := setup.Begin(setup.Options{NoCheck: true, Options: gateway.Options{
				Source: config.Source{File: home.Config, Optional: true}, Home: home, Vault: secret.Vault{Dir: filepath.Join(root, "secrets"), NoKeyring: true},
			}})
			check(err)
			check(fill(plan))
			result, err := plan.Commit()
			check(err)
			return result
		}
		install := func(p *setup.Plan) error {
			return p.Install(ctx, setup.Installation{Host: h, File: path, Program: "/bin/patchbay", Move: true})
		}

		result := run(install)
		own, _ := os.ReadFile(home.Config) // there is none if no server was moved
		installed, err := os.ReadFile(path)
		check(err)
		if len(result.Servers) != len(names) || bytes.Contains(append(append(own, installed...), rawjson.Of(result)...), []byte("literal-")) {
			t.Fatalf("moving %q left a server or a token behind:\n%s\n%s\n%+v", names, own, installed, result)
		}
		if again := run(install); len(again.Changes) > 0 {
			t.Fatalf("a second install changed %+v", again.Changes)
		}

		edited := rapid.Bool().Draw(t, "edited")
		if edited {
			check(os.WriteFile(path, bytes.Replace(installed, []byte("mine"), []byte("ours"), 1), 0o600))
		}
		run(func(p *setup.Plan) error { return p.Uninstall(h, path) })
		restored, err := os.ReadFile(path)
		check(err)
		if !edited && !bytes.Equal(restored, original) || edited && !bytes.Contains(restored, []byte("ours")) {
			t.Fatalf("uninstall gave back %q for %q", restored, original)
		}
		before, err := config.ParseDocument(path, original)
		check(err)
		after, err := config.ParseDocument(path, restored)
		check(err)
		if table := h.Dialect.Table; !edit.Same(before.Tree.Object(table).Value(), after.Tree.Object(table).Value()) || after.Tree.Text("theme") != "dark" {
			t.Fatalf("uninstall gave back %q for %q", restored, original)
		}
	})
}
