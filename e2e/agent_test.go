package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/patchbay/patchbay/internal/model/modeltest"
)

// TestAgent runs every scenario on each API. They have one more word:
//
//	model SCRIPT [LINE…]   plays a modeltest script, which must be played out. It ends
//	                       the config with a [model] table that has the given lines, and
//	                       takes its name and key from $MODEL and $MODEL_KEY.
func TestAgent(t *testing.T) {
	t.Parallel()
	for _, api := range modeltest.APIs() {
		t.Run(api, func(t *testing.T) {
			runScenarios(t, "agent", commands{"model": playModel(t, api)})
		})
	}
}

func playModel(t *testing.T, api string) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, args []string) {
		server, err := modeltest.New(os.Expand(ts.ReadFile(args[0]), ts.Getenv))
		ts.Check(err)
		ts.Defer(func() {
			if err := server.Close(); err != nil {
				t.Errorf("%s, %s: %v", ts.Name(), args[0], err)
			}
		})
		ts.Setenv("MODEL", modeltest.Model)
		ts.Setenv("MODEL_KEY", modeltest.Key)
		ts.Setenv("MODEL_URL", server.URL)
		ts.Check(setModel(ts.MkAbs("pb/config.toml"), api, server.URL, args[1:]...))
	}
}

// setModel replaces the [model] table at the end of a config, which need not exist.
func setModel(file, api, url string, lines ...string) error {
	old, _ := os.ReadFile(file)
	servers, _, _ := strings.Cut(string(old), "\n[model]\n")
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return os.WriteFile(file, fmt.Appendf(nil, "%s\n[model]\napi = %q\nbase_url = %q\nname = '${MODEL}'\napi_key = '${MODEL_KEY}'\n%s\n",
		servers, api, url, strings.Join(lines, "\n")), 0o600)
}
