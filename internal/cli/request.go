package cli

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/catalog"
	"github.com/patchbay/patchbay/internal/gateway"
	"github.com/patchbay/patchbay/internal/prompt"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/term"
	"github.com/patchbay/patchbay/internal/wire"
)

// request takes req along the call path. Questions and progress go to the terminal, if there is one.
func (a *app) request(ctx context.Context, g *gateway.Gateway, req *call.Request) (call.Result, error) {
	req.Caller = a.caller()
	var ask call.Asker
	if terminal := prompt.Open(a.stdin, a.stderr); terminal != nil {
		req.Capabilities, ask = rawjson.AsObject(rawjson.Value(prompt.Capabilities)), terminal.Elicit
	}
	status := a.showStatus("Waiting for " + req.Name)
	defer status.clear()
	if term.Drawable(a.stderr) {
		req.Meta = req.Meta.WithText(wire.MetaProgress, "cli")
		req.Notify = func(m *wire.Message) { status.set(req.Name + ": " + call.Progress(m.Params)) }
	}
	result, err := call.Converse(ctx, g, req, func(ctx context.Context, method string, params rawjson.Object) (rawjson.Object, error) {
		status.clear()
		return ask(ctx, method, params)
	})
	if call.KindOf(err) == call.Unconfirmed {
		err = fmt.Errorf("%w\nOr run this command again with --yes.", err)
	}
	return result, err
}

// refresh lists caller's servers anew, and warns of each that fails.
func (a *app) refresh(ctx context.Context, g *gateway.Gateway, caller *call.Caller) (failed map[string]error, err error) {
	status := a.showStatus("Starting the servers")
	failed = g.Refresh(ctx, caller)
	if status.clear(); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	for _, name := range slices.Sorted(maps.Keys(failed)) {
		slog.Warn(failed[name].Error())
	}
	return failed, nil
}

// freshCatalog lists every server anew. It is an error only if all fail.
func (a *app) freshCatalog(ctx context.Context, g *gateway.Gateway) (*catalog.Catalog, error) {
	failed, err := a.refresh(ctx, g, a.caller())
	if err != nil {
		return nil, err
	}
	c := g.Known(a.caller())
	if len(failed) > 0 && !slices.ContainsFunc(c.Sources, func(s catalog.Source) bool { return !s.Own && failed[s.Config.Name] == nil }) {
		return nil, withCode(exitUnreachable, errReported)
	}
	return c, nil
}
