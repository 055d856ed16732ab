package gateway

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/servers/browser"
	"github.com/patchbay/patchbay/internal/servers/docs"
	"github.com/patchbay/patchbay/internal/servers/files"
	"github.com/patchbay/patchbay/internal/servers/github"
	"github.com/patchbay/patchbay/internal/servers/openapi"
	"github.com/patchbay/patchbay/internal/servers/sql"
	"github.com/patchbay/patchbay/internal/servers/system"
	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/tool"
)

type constructor = func(context.Context) (*tool.Server, error)

// private returns Patchbay's own files, which no server may be given.
func (s *state) private() []string {
	opts := s.gateway.opts
	own := []string{opts.Source.File, opts.Home.Config, opts.Home.State, opts.Home.Cache}
	if key := s.cfg.Team.TLSKey; key != "" {
		own = append(own, key)
	}
	return own
}

// builtins has a constructor for each kind of built-in, given its table.
func builtins(t *config.Server, home config.Home, private []string) map[string]constructor {
	return map[string]constructor{
		"system": func(context.Context) (*tool.Server, error) { return system.New(), nil }, //nolint:unparam // It has the type of the others.

		"files": func(context.Context) (*tool.Server, error) {
			return files.New(files.Options{Roots: t.Roots, Hide: t.Hide, Write: t.Write, Private: private})
		},

		"sql": func(context.Context) (*tool.Server, error) {
			return sql.New(sql.Options{DSN: t.DSN, Write: t.Write, Private: private})
		},

		"browser": func(context.Context) (*tool.Server, error) {
			return browser.New(browser.Options{Allow: t.Allow, Executable: t.Executable, Write: t.Write})
		},

		"github": func(context.Context) (*tool.Server, error) {
			return github.New(github.Options{Token: t.Token, APIURL: t.APIURL, Repos: t.Repos, Write: t.Write})
		},

		"docs": func(context.Context) (*tool.Server, error) {
			return docs.New(docs.Options{Roots: t.Roots, Hide: t.Hide, Private: private, Embeddings: t.Embeddings, CacheDir: filepath.Join(home.Cache, "docs")})
		},

		"openapi": func(ctx context.Context) (*tool.Server, error) {
			headers := map[string]string{}
			for name, value := range t.Headers {
				headers[name] = string(value)
			}
			return openapi.New(ctx, openapi.Options{Spec: t.Spec, BaseURL: t.BaseURL, Headers: headers, Tags: t.Tags, Operations: t.Operations, Write: t.Write})
		},
	}
}

// BuiltinKinds returns the values that a table's builtin key can have, sorted.
func BuiltinKinds() []string { return slices.Sorted(maps.Keys(builtins(nil, config.Home{}, nil))) }

// listsForFree reports whether a server can be listed without I/O, and only as
// Patchbay itself defines it. Such a listing is neither cached nor pinned.
func listsForFree(t *config.Server) bool { return t.Builtin != "" && t.Builtin != "openapi" }

func (g *Gateway) builtin(t *config.Server, private []string) constructor {
	return func(ctx context.Context) (*tool.Server, error) {
		if build := builtins(t, g.opts.Home, private)[t.Builtin]; build != nil {
			return build(ctx)
		}
		kinds := BuiltinKinds()
		return nil, fmt.Errorf("there is no built-in %q.%s The built-ins are %s", t.Builtin, text.Suggest(t.Builtin, kinds), text.List(kinds, "and"))
	}
}
