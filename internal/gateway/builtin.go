package gateway

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/servers/browser"
	"github.com/patchbay/patchbay/internal/servers/files"
	"github.com/patchbay/patchbay/internal/servers/sql"
	"github.com/patchbay/patchbay/internal/servers/system"
	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/tool"
)

type constructor = func(context.Context) (*tool.Server, error)

// builtins has a constructor for each kind of built-in, given its table.
func (g *Gateway) builtins(t *config.Server) map[string]constructor {
	home := g.opts.Home
	private := []string{g.opts.Source.File, home.Config, home.State, home.Cache}
	return map[string]constructor{
		"system": func(context.Context) (*tool.Server, error) { return system.New(), nil },

		"files": func(context.Context) (*tool.Server, error) {
			return files.New(files.Options{Roots: t.Roots, Hide: t.Hide, Write: t.Write, Private: private})
		},

		"sql": func(context.Context) (*tool.Server, error) {
			return sql.New(sql.Options{DSN: t.DSN, Write: t.Write, Private: private})
		},

		"browser": func(context.Context) (*tool.Server, error) {
			return browser.New(browser.Options{Allow: t.Allow, Executable: t.Executable, Write: t.Write})
		},
	}
}

// listsForFree reports whether a server can be listed without I/O, and only as
// Patchbay itself defines it. Such a listing is neither cached nor pinned.
func listsForFree(t *config.Server) bool { return t.Builtin != "" && t.Builtin != "openapi" }

func (g *Gateway) builtin(t *config.Server) constructor {
	return func(ctx context.Context) (*tool.Server, error) {
		all := g.builtins(t)
		if build := all[t.Builtin]; build != nil {
			return build(ctx)
		}
		kinds := slices.Sorted(maps.Keys(all))
		return nil, fmt.Errorf("there is no built-in %q.%s The built-ins are %s", t.Builtin, text.Suggest(t.Builtin, kinds), text.List(kinds, "and"))
	}
}
