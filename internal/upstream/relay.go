package upstream

import (
	"context"
	"slices"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/wire"
)

// Handle relays a client's request in the server's revision.
func (c *client) Handle(ctx context.Context, req *call.Request) (call.Result, error) {
	switch {
	case req.Method == wire.Complete && !c.hello.Capabilities.Has("completions") && c.hello.Revision > "2024-11-05":
		return noCompletions(), nil
	case c.stateless() && req.Reply.Err != nil:
		return nil, req.Reply.Err // this revision has no way to tell the server
	case !c.stateless() && req.Reply.State != nil:
		return c.resume(ctx, req)
	}
	c.raiseLogLevel(ctx, req.LogLevel)
	x, err := c.begin(ctx, req, req.Method, func(id rawjson.Value) rawjson.Object { return c.params(req, id) })
	if err != nil {
		return nil, err
	}
	return c.await(ctx, x, req)
}

func noCompletions() call.Result {
	return call.Result{}.With("completion", rawjson.Value(`{"values":[]}`))
}

// params rebuilds a request's params. Its id serves as its progress token, so that clients' tokens cannot collide.
func (c *client) params(req *call.Request, id rawjson.Value) rawjson.Object {
	params := make(rawjson.Object, 0, 3+len(req.Extra))
	add := func(name string, value rawjson.Value) {
		if value != nil {
			params = append(params, rawjson.Member{Name: name, Value: value})
		}
	}
	if key := wire.NameKey(req.Method); key != "" {
		add(key, rawjson.Quote(req.Target.Original))
	}
	add("arguments", req.Args)
	params = append(params, req.Extra...)
	if req.Method == wire.Complete {
		ref := req.Extra.Object("ref")
		params = params.With("ref", rawjson.Object{}.WithText("type", ref.Text("type")).WithText(req.RefKey(), req.Target.Original).Value())
	}
	meta := req.Meta
	if meta.Has(wire.MetaProgress) {
		meta = meta.With(wire.MetaProgress, id)
	}
	if c.stateless() {
		add("requestState", req.Reply.State)
		add("inputResponses", req.Reply.Answers)
		if meta = c.statelessMeta(meta, req.Capabilities); req.LogLevel != "" {
			meta = meta.WithText(wire.MetaLogLevel, req.LogLevel)
		}
	}
	if len(meta) > 0 {
		add("_meta", meta.Value())
	}
	return params
}

func (c *client) statelessMeta(meta, capabilities rawjson.Object) rawjson.Object {
	return append(slices.Clip(meta),
		rawjson.Member{Name: wire.MetaVersion, Value: rawjson.Quote(wire.Stateless)},
		rawjson.Member{Name: wire.MetaCapabilities, Value: capabilities.Value()},
		rawjson.Member{Name: wire.MetaClient, Value: wire.Implementation(c.instance.server.opts.Version)})
}

// await passes on what the server says about x, until it answers or asks.
func (c *client) await(ctx context.Context, x *exchange, req *call.Request) (call.Result, error) {
	for {
		m, err := c.next(ctx, x)
		switch {
		case err != nil:
			return nil, err
		case m.Error != nil:
			return nil, m.Error
		case m.Method == "":
			return bare(m.Result), nil
		case m.ID != nil:
			return c.park(x, m, req), nil
		case req.Notify == nil:
		case m.Method == wire.Progress && req.Meta.Has(wire.MetaProgress):
			req.Notify(wire.Notification(m.Method, m.Params.With(wire.MetaProgress, req.Meta.Get(wire.MetaProgress))))
		case m.Method == wire.Log && wire.Logged(m, req.LogLevel):
			req.Notify(m)
		}
	}
}

// bare removes what revision 2026-07-28 adds to every result, which a door adds again if its client needs it.
func bare(result call.Result) call.Result {
	if result.Text("resultType") == "complete" {
		result = result.Without("resultType")
	}
	meta := result.Object("_meta")
	if !meta.Has(wire.MetaServer) {
		return result
	}
	if meta = meta.Without(wire.MetaServer); len(meta) == 0 {
		return result.Without("_meta")
	}
	return result.With("_meta", meta.Value())
}

// raiseLogLevel makes a server with sessions log as much as any client has wanted.
func (c *client) raiseLogLevel(ctx context.Context, level string) {
	if level == "" || c.stateless() || !c.hello.Capabilities.Has("logging") {
		return
	}
	c.mu.Lock()
	raise := c.logLevel == "" || wire.Severity(level) < wire.Severity(c.logLevel)
	if raise {
		c.logLevel = level
	}
	c.mu.Unlock()
	if raise {
		// A server that refuses still serves the call.
		_, _ = c.request(ctx, wire.SetLogLevel, rawjson.Object{}.WithText("level", level))
	}
}

func (c *client) list(ctx context.Context) (*Listing, error) {
	listing := c.hello
	if err := listing.fill(ctx, c.request); err != nil {
		return nil, err
	}
	if c.stateless() && listing.Transport == "http" {
		listing.Tools = slices.DeleteFunc(listing.Tools, func(definition rawjson.Object) bool {
			_, err := wire.Mirrors(definition.Get("inputSchema"))
			if err != nil {
				c.instance.output.note("tool " + definition.Text("name") + " is left out, as MCP requires: " + err.Error())
			}
			return err != nil
		})
	}
	return &listing, nil
}
