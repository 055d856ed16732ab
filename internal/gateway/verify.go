package gateway

import (
	"context"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/rawjson"
)

// Verify is [Gateway.Refresh] for a person who wants to know that the named
// servers work. The SQL built-in lists its tools without its database, so it is
// also asked for its tables, unless a rule is against that.
func (g *Gateway) Verify(ctx context.Context, caller *call.Caller, names ...string) map[string]error {
	failed := g.Refresh(ctx, caller, names...)
	for _, name := range names {
		for _, t := range g.Known(caller).Tools {
			if t.Server.Name != name || t.Server.Builtin != "sql" || t.Original != "schema" {
				continue
			}
			if result, err := g.Handle(ctx, call.Tool(caller, t.Name, rawjson.Value("{}"))); err == nil && result.Bool("isError") {
				failed[name] = call.Errorf(call.Unreachable, "%s", call.Text(result))
			} else if ctx.Err() != nil {
				failed[name] = context.Cause(ctx)
			}
		}
	}
	return failed
}
