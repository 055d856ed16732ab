package serve

import (
	"context"
	"strings"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/catalog"
	"github.com/patchbay/patchbay/internal/hosts"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/upstream"
	"github.com/patchbay/patchbay/internal/wire"
)

// capabilities are promised whatever the servers have, since an edit of the config can add any of them.
const capabilities = `{"tools":{"listChanged":true},"prompts":{"listChanged":true},` +
	`"resources":{"listChanged":true,"subscribe":true},"logging":{},"completions":{}}`

// catalog waits for uncached servers no longer than the client's host would wait for Patchbay.
func (r *request) catalog() *catalog.Catalog {
	caller := *r.peer.caller
	name, _, _ := strings.Cut(rawjson.AsObject(r.info).Text("name"), "-")
	if host, err := hosts.Find(name); err == nil && caller.Patience == 0 {
		caller.Patience = host.Serving.Patience
	}
	return r.peer.server.Gateway.Catalog(r.ctx, &caller)
}

// introduce adds what initialize and server/discover both say.
func (r *request) introduce(result call.Result) call.Result {
	c, offered := r.catalog(), rawjson.AsObject(rawjson.Value(capabilities))
	// Tasks are relayed only within a revision, and each has its own key for them.
	key := "tasks"
	if r.stateless {
		key = "extensions"
	}
	for _, source := range c.Sources {
		if source.Listing != nil && source.Listing.Capabilities.Has(key) && r.stateless == (source.Listing.Revision == wire.Stateless) {
			offered = offered.With(key, merge(offered.Object(key), source.Listing.Capabilities.Object(key)).Value())
		}
	}
	result = result.With("capabilities", offered.Value())
	if instructions := r.peer.server.Gateway.Instructions(r.peer.caller, c); instructions != "" {
		result = result.WithText("instructions", instructions)
	}
	return result
}

func merge(into, from rawjson.Object) rawjson.Object {
	for _, member := range from {
		if !into.Has(member.Name) {
			into = into.With(member.Name, member.Value)
		} else if nested := into.Object(member.Name); nested != nil {
			into = into.With(member.Name, merge(nested, rawjson.AsObject(member.Value)).Value())
		}
	}
	return into
}

func (r *request) list() (call.Result, error) {
	if r.Params.Text("cursor") != "" {
		return nil, wire.Errorf(wire.CodeInvalidParams, "Patchbay gives each list whole, so no cursor is valid. Ask again without one.")
	}
	c := r.catalog()
	switch r.Method {
	case wire.ListPrompts:
		return catalog.List("prompts", c.Prompts), nil
	case wire.ListResources:
		return catalog.List("resources", c.Resources), nil
	case wire.ListTemplates:
		return catalog.List("resourceTemplates", c.Templates), nil
	}
	offered := r.peer.server.Gateway.Offered(r.peer.caller, c)
	tools := make([]rawjson.Value, len(offered))
	for i, t := range offered {
		definition := catalog.Listed(t)
		if !r.stateless && definition.Object("outputSchema").Text("type") != "object" {
			definition = definition.Without("outputSchema") // these revisions know no other
		}
		tools[i] = definition.Value()
	}
	return call.Result{}.With("tools", rawjson.Array(tools...)), nil
}

// watchLists announces changes to some lists until lease is done. send must not block.
func (p *peer) watchLists(lease context.Context, wanted upstream.Lists, send sender) {
	p.server.Gateway.Watch(lease, p.caller.User, func(changed upstream.Lists) {
		for _, kind := range upstream.ListKinds() {
			if changed&wanted&kind.List != 0 {
				_ = send(wire.Notification(kind.Changed, nil)) // a client that has gone misses nothing
			}
		}
	})
}

// subscribe announces updates of a resource until lease is done. send must not block.
func (r *request) subscribe(lease context.Context, uri string, send sender) error {
	_, err := r.peer.server.Gateway.Handle(r.ctx, &call.Request{
		Method: wire.Subscribe, Name: uri, Caller: r.peer.caller, Lease: lease,
		Notify: func(m *wire.Message) { _ = send(m) }, // likewise
	})
	return err
}

func tooManySubscriptions() error {
	return wire.Errorf(wire.CodeBusy, "A client may subscribe to %d resources. Subscribe to fewer.", maxSubscriptions)
}
