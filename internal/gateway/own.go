package gateway

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/catalog"
	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/schema"
	"github.com/patchbay/patchbay/internal/upstream"
	"github.com/patchbay/patchbay/tool"
)

// An ownTool is one of the gateway's own. It takes the call path like any other,
// but sees the whole request, so that it can make calls for the same caller.
type ownTool struct {
	definition rawjson.Object
	selfPaged  bool
	run        call.HandlerFunc
}

// readHints are the annotations of an own tool that only reads.
const readHints = `{"readOnlyHint":true,"openWorldHint":false}`

// newOwnTool returns the tool patchbay_NAME, whose arguments are the fields of In.
func newOwnTool[In any](name, description, hints string, run func(context.Context, *call.Request, In) (call.Result, error)) ownTool {
	input, err := schema.For(reflect.TypeFor[In]())
	if err != nil {
		panic(fmt.Sprintf("patchbay_%s: %v", name, err))
	}
	return ownTool{
		definition: rawjson.Object{}.WithText("name", name).WithText("description", description).
			With("inputSchema", input).With("annotations", rawjson.Value(hints)),
		run: func(ctx context.Context, req *call.Request) (call.Result, error) {
			var in In
			if err := rawjson.Decode(req.Args, &in); err != nil {
				return nil, call.Errorf(call.Invalid, "the arguments of %s cannot be read: %w.", req.Name, err)
			}
			return run(ctx, req, in)
		},
	}
}

// ownTools returns the gateway's tools that are of use to caller.
func (s *state) ownTools(caller *call.Caller) (tools []ownTool) {
	if s.cfg.PageChars > 0 || slices.ContainsFunc(s.names, func(name string) bool { return s.pageChars(s.cfg.Servers[name]) > 0 }) {
		more := newOwnTool("more", "Read on in a result that was too long and came in pages, or find text in it. "+
			"Use it with the ref at the end of a page. Results are kept for an hour.", readHints, s.gateway.pager.More)
		more.selfPaged = true
		tools = append(tools, more)
	}
	if caller.Server == "" {
		tools = append(tools, s.batchTool())
	}
	return append(tools, s.searchTool(), s.readTool(), s.anyTool())
}

// ownSource presents the gateway's tools as a server. It has no timeout, since the calls that it makes have theirs.
func (s *state) ownSource(caller *call.Caller) catalog.Source {
	listing, byName := new(upstream.Listing), ownServer{}
	for _, t := range s.ownTools(caller) {
		listing.Tools, byName[t.definition.Text("name")] = append(listing.Tools, t.definition), t
	}
	return catalog.Source{
		Own: true, Config: &config.Server{Name: "patchbay", ToolSeconds: math.MaxInt32}, Listing: listing, PageChars: s.cfg.PageChars,
		SelfPaged: func(name string) bool { return byName[name].selfPaged },
		Upstream:  byName,
	}
}

// An ownServer runs the gateway's tools, which it holds by name.
type ownServer map[string]ownTool

func (o ownServer) Handle(ctx context.Context, req *call.Request) (call.Result, error) {
	return o[req.Target.Original].run(ctx, req)
}

// Preview says that none of them changes anything by itself. Each call that one makes is judged for what it is.
func (ownServer) Preview(context.Context, *call.Request) tool.Effect {
	return tool.Effect{Class: tool.Read}
}
