package eval

import (
	"context"

	"github.com/patchbay/patchbay/internal/model"
	"github.com/patchbay/patchbay/internal/rawjson"
)

// A Source returns the definitions of the tools on offer for a request.
type Source func(ctx context.Context, query string) ([]rawjson.Value, error)

// Names returns the name in each definition.
func Names(definitions []rawjson.Value) []string {
	names := make([]string, len(definitions))
	for i, def := range definitions {
		names[i] = rawjson.AsObject(def).Text("name")
	}
	return names
}

// ByRank chooses the tools in the order that ranked gives them.
func ByRank(ranked Source) Chooser {
	return func(ctx context.Context, query string) ([]string, error) {
		definitions, err := ranked(ctx, query)
		return Names(definitions), err
	}
}

// ByModel chooses the tools that a model calls in its first reply.
func ByModel(client *model.Client, instructions string, offered Source) Chooser {
	return func(ctx context.Context, query string) ([]string, error) {
		definitions, err := offered(ctx, query)
		if err != nil || len(definitions) == 0 {
			return nil, err
		}
		req := model.Request{System: instructions, Messages: []model.Message{{Role: model.FromUser, Text: query}}}
		for _, raw := range definitions {
			def := rawjson.AsObject(raw)
			req.Tools = append(req.Tools, model.Tool{Name: def.Text("name"), Description: def.Text("description"), Schema: def.Get("inputSchema")})
		}
		reply, err := client.Respond(ctx, req, nil)
		if err != nil {
			return nil, err
		}
		var names []string
		for _, call := range reply.Calls {
			names = append(names, call.Name)
		}
		return names, nil
	}
}
