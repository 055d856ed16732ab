package hosts

import "time"

// All returns every host that Patchbay knows.
func All() []*Host {
	return []*Host{
		{Name: "codex", Title: "Codex", Serving: Serving{Asks: true, OwnSearch: true, PageBytes: 12_000, Patience: 600 * time.Millisecond}},
		{Name: "claude-desktop", Title: "Claude Desktop", Serving: Serving{Asks: true, Patience: 20 * time.Second}},
		{Name: "claude-code", Title: "Claude Code", Serving: Serving{Asks: true, OwnSearch: true, PageBytes: 50_000, Patience: 20 * time.Second}},
		{Name: "cursor", Title: "Cursor", Serving: Serving{Asks: true, OwnSearch: true}},
		{Name: "vscode", Title: "VS Code", Serving: Serving{Asks: true}},
		{Name: "gemini", Title: "Gemini CLI", Serving: Serving{Asks: true, PageBytes: 40_000, Patience: 20 * time.Second}},
		{Name: "windsurf", Title: "Windsurf"},
		{Name: "zed", Title: "Zed", Serving: Serving{Asks: true, Patience: 20 * time.Second}},
		{Name: "opencode", Title: "OpenCode", Serving: Serving{PageBytes: 50_000, Patience: 3 * time.Second}},
	}
}
