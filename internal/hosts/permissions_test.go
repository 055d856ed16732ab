package hosts_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/hosts"
)

func TestClaudeCodeSettingsAreMerged(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("CLAUDE_CONFIG_DIR", filepath.Join(dir, "user"))
	if err := os.CopyFS(dir, fstest.MapFS{
		"user/settings.json":              {Data: []byte(`{"permissions": {"deny": ["mcp__db__wipe"]}}`)},
		"app/.claude/settings.json":       {Data: []byte(`{"permissions": {"allow": ["mcp__db"]}}`)},
		"app/.claude/settings.local.json": {Data: []byte(`{"permissions": {"deny": ["mcp__db__drop"], "ask": ["mcp__db__update"]}}`)},
		"app/.mcp.json":                   {Data: []byte(`{"mcpServers": {"db": {"command": "db"}}}`)},
	}); err != nil {
		t.Fatal(err)
	}
	doc, err := config.ReadDocument(filepath.Join(dir, "app", ".mcp.json"))
	if err != nil {
		t.Fatal(err)
	}
	entries, err := hosts.Recognize(doc).Entries(doc)
	if err != nil || len(entries) != 1 {
		t.Fatalf("got %v, %v", entries, err)
	}
	e := entries[0]
	if denied := slices.Sorted(slices.Values(e.Server.DisabledTools)); !slices.Equal(denied, []string{"drop", "wipe"}) {
		t.Errorf("the disabled tools are %q", denied)
	}
	if update, query := e.Action("update"), e.Action("query"); update != "confirm" || query != "allow" {
		t.Errorf("update has %q, and query %q", update, query)
	}
}
