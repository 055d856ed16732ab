package hosts

import (
	"time"

	"github.com/patchbay/patchbay/internal/config"
)

const commonTable = "mcpServers"

// All returns every host that Patchbay knows.
func All() []*Host {
	return []*Host{{
		Name: "codex", Title: "Codex",
		Serving:      Serving{Asks: true, OwnSearch: true, PageBytes: 12_000, Patience: 600 * time.Millisecond},
		Config:       Path{"$CODEX_HOME/config.toml", "~/.codex/config.toml"},
		Project:      ".codex/config.toml",
		Instructions: Path{"$CODEX_HOME/AGENTS.md", "~/.codex/AGENTS.md"},
		Dialect:      config.Dialect{Table: config.Table},
		Launch: Launch{
			Bare: true, Timeout: 30 * time.Second, Grace: time.Second, NoSSE: true,
			Program: "codex", HTTPSince: "0.44.0",
		},
		Limits: Limits{NameFormat: "mcp__%s__%s", NameChars: 128, Renames: true, Unattended: "codex exec"},
	}, {
		Name: "claude-desktop", Title: "Claude Desktop",
		Serving: Serving{Asks: true, Patience: 20 * time.Second},
		Config: Path{
			"$LOCALAPPDATA/Packages/Claude_*/LocalCache/Roaming/Claude/claude_desktop_config.json",
			"$SETTINGS/Claude/claude_desktop_config.json",
		},
		Dialect: config.Dialect{Table: commonTable},
		Launch:  Launch{Bare: true, Desktop: Always, Timeout: time.Minute, NoURL: true},
		Limits:  Limits{NoComments: true, NoTrailingCommas: true, NameFormat: "%[2]s", NameChars: 64},
	}, {
		Name: "claude-code", Title: "Claude Code",
		Serving:      Serving{Asks: true, OwnSearch: true, PageBytes: 50_000, Patience: 20 * time.Second},
		Config:       Path{"$CLAUDE_CONFIG_DIR/.claude.json", "~/.claude.json"},
		Project:      ".mcp.json",
		Instructions: Path{"$CLAUDE_CONFIG_DIR/CLAUDE.md", "~/.claude/CLAUDE.md"},
		Dialect:      config.Dialect{Table: commonTable, Variables: config.Braced, TimeoutUnit: time.Millisecond},
		Shape:        Shape{Type: "stdio"},
		Launch:       Launch{NeedsType: true, Program: "claude", HTTPSince: "1.0.27"},
		Limits:       Limits{NoComments: true, NoTrailingCommas: true, NameFormat: "mcp__%s__%s", NameChars: 128},
		permissions:  claudePermissions,
	}, {
		Name: "cursor", Title: "Cursor",
		Serving: Serving{Asks: true, OwnSearch: true},
		Config:  Path{"~/.cursor/mcp.json"},
		Project: ".cursor/mcp.json",
		Dialect: config.Dialect{Table: commonTable, Variables: config.Editor},
		Shape:   Shape{Type: "stdio", Reference: "${env:%s}"},
		Launch:  Launch{Desktop: Sometimes},
		Limits:  Limits{NameFormat: "%s%s", NameChars: 60},
	}, {
		Name: "vscode", Title: "VS Code",
		Serving: Serving{Asks: true},
		Config:  Path{"$SETTINGS/Code/User/mcp.json"},
		Project: ".vscode/mcp.json",
		Dialect: config.Dialect{Table: "servers", Variables: config.Editor},
		Shape:   Shape{Type: "stdio", Reference: "${env:%s}"},
		Limits:  Limits{Tools: 128},
	}, {
		Name: "gemini", Title: "Gemini CLI",
		Serving:      Serving{Asks: true, PageBytes: 40_000, Patience: 20 * time.Second},
		Config:       Path{"$GEMINI_CLI_HOME/.gemini/settings.json", "~/.gemini/settings.json"},
		Project:      ".gemini/settings.json",
		Instructions: Path{"$GEMINI_CLI_HOME/.gemini/GEMINI.md", "~/.gemini/GEMINI.md"},
		Dialect:      config.Dialect{Table: commonTable, Variables: config.Braced | config.Bare, TimeoutUnit: time.Millisecond},
		Shape:        Shape{Reference: "${%s}"},
		Launch: Launch{
			Withholds: []string{"TOKEN", "KEY", "SECRET", "PASSWORD", "AUTH", "CREDENTIAL"},
			Timeout:   10 * time.Minute, TimeoutCoversStart: true, Revision: "2025-11-25",
		},
		Limits:      Limits{NoTrailingCommas: true, Tools: 512, NameFormat: "mcp_%s_%s", NameChars: 63, Renames: true, NoBooleanSchemas: true},
		permissions: geminiPermissions,
	}, {
		Name: "windsurf", Title: "Windsurf",
		Config:       Path{"~/.codeium/windsurf/mcp_config.json"},
		Instructions: Path{"~/.codeium/windsurf/memories/global_rules.md"},
		Dialect:      config.Dialect{Table: commonTable, Variables: config.Editor},
		Shape:        Shape{Reference: "${env:%s}"},
		Launch:       Launch{Desktop: Sometimes},
		Limits:       Limits{Tools: 100},
	}, {
		Name: "zed", Title: "Zed",
		Serving: Serving{Asks: true, Patience: 20 * time.Second},
		Config:  Path{"$APPDATA/Zed/settings.json", "$XDG_CONFIG_HOME/zed/settings.json", "~/.config/zed/settings.json"},
		Project: ".zed/settings.json",
		Dialect: config.Dialect{Table: "context_servers", TimeoutUnit: time.Second},
		Launch:  Launch{Timeout: time.Minute, TimeoutCoversStart: true},
		Limits:  Limits{NameFormat: "%[2]s", NameChars: 64, Renames: true},
	}, {
		Name: "opencode", Title: "OpenCode",
		Serving: Serving{PageBytes: 50_000, Patience: 3 * time.Second},
		Config: Path{
			"$XDG_CONFIG_HOME/opencode/opencode.json[c]", "$XDG_CONFIG_HOME/opencode/opencode.json",
			"~/.config/opencode/opencode.json[c]", "~/.config/opencode/opencode.json",
		},
		Project:      "opencode.json",
		Instructions: Path{"$XDG_CONFIG_HOME/opencode/AGENTS.md", "~/.config/opencode/AGENTS.md"},
		Dialect:      config.Dialect{Table: "mcp", Variables: config.Curly, TimeoutUnit: time.Millisecond},
		Shape:        Shape{Type: "local", CommandList: true, EnvKey: "environment"},
		Launch:       Launch{Timeout: 5 * time.Second, TimeoutCoversStart: true, Revision: "2025-11-25"},
		// It passes a name of any length on, and OpenAI then refuses the request.
		Limits:      Limits{NameFormat: "%s_%s", NameChars: 64, NoBooleanSchemas: true},
		permissions: openCodePermissions,
	}}
}
