package gateway

import (
	"context"
	"os"
	"strings"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/rawjson"
)

// Verify is [Gateway.Refresh] for a person who wants to know that the named servers
// work. A built-in lists its tools without its folders or database, so those are tried too.
func (g *Gateway) Verify(ctx context.Context, caller *call.Caller, names ...string) map[string]error {
	failed := g.Refresh(ctx, caller, names...)
	for _, name := range names {
		if failed[name] == nil {
			if err := g.tryBuiltin(ctx, caller, name); err != nil {
				failed[name] = err
			}
		}
	}
	return failed
}

func (g *Gateway) tryBuiltin(ctx context.Context, caller *call.Caller, name string) error {
	table := g.Config().Servers[name]
	for _, root := range table.Roots {
		if _, err := os.Stat(root); os.IsNotExist(err) {
			return call.Errorf(call.Unreachable, "the folder %s does not exist. Correct roots, or create it.", root)
		}
	}
	for _, t := range g.Known(caller).Tools {
		if t.Server == table && table.Builtin == "sql" && t.Original == "schema" {
			// A call that a rule stops says nothing about the database.
			if result, err := g.Handle(ctx, call.Tool(caller, t.Name, rawjson.Value("{}"))); err == nil && result.Bool("isError") {
				return call.Errorf(call.Unreachable, "%s", strings.TrimPrefix(call.Text(result), "Error: "))
			}
		}
	}
	return context.Cause(ctx)
}
