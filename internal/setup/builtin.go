package setup

import (
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/config"
)

// replacements say which well-known packages do the work of a built-in.
var replacements = []struct {
	kind, keys string
	packages   []string
}{
	{"files", " roots=FOLDER", []string{"server-filesystem"}},
	{"sql", " dsn=DSN", []string{"server-postgres", "postgres-mcp", "server-sqlite", "server-mysql", "mysql-mcp", "mysql_mcp", "dbhub"}},
	{"github", " 'token=${GITHUB_TOKEN}'", []string{"server-github", "github-mcp-server"}},
	{"browser", "", []string{"server-puppeteer", "playwright/mcp", "playwright-mcp", "server-fetch"}},
	{"openapi", " spec=FILE", []string{"openapi-mcp", "mcp-openapi"}},
}

func (p *Plan) suggestBuiltin(s *config.Server) {
	line := s.Command + " " + strings.Join(s.Args, " ")
	for _, r := range replacements {
		if slices.ContainsFunc(r.packages, func(name string) bool { return strings.Contains(line, name) }) {
			p.note("The built-in %[1]s server can replace %[2]s, with nothing to install. It is read-only without write=true: patchbay add %[2]s --replace --builtin %[1]s%[3]s", r.kind, s.Name, r.keys)
		}
	}
}
