package serve

import (
	"context"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/upstream"
	"github.com/patchbay/patchbay/internal/wire"
)

// This file has what is particular to revision 2026-07-28.

func isStateless(m *wire.Message, meta rawjson.Object) bool {
	return m.Method == wire.Discover || meta.Has(wire.MetaVersion)
}

func unsupportedVersion(requested string) error {
	err := wire.Errorf(wire.CodeUnsupportedVersion, "Patchbay does not speak MCP revision %q in this way. Use %s, or send initialize for one from 2024-11-05 to %s.",
		requested, wire.Stateless, wire.LastWithSessions)
	err.Data = rawjson.Object{}.With("supported", rawjson.Of(wire.Revisions())).WithText("requested", requested).Value()
	return err
}

func missingMeta() error {
	return wire.Errorf(wire.CodeInvalidParams, "In revision %s each request's _meta must have %s and %s. Add them, or send initialize first.",
		wire.Stateless, wire.MetaVersion, wire.MetaCapabilities)
}

func (r *request) readMeta() error {
	r.greeting = greeting{
		revision: r.meta.Text(wire.MetaVersion), info: r.meta.Get(wire.MetaClient),
		capabilities: r.meta.Object(wire.MetaCapabilities), logLevel: r.meta.Text(wire.MetaLogLevel),
	}
	switch {
	case r.revision != "" && r.revision != wire.Stateless:
		return unsupportedVersion(r.revision)
	case r.revision == "" || r.capabilities == nil:
		return missingMeta()
	case r.logLevel != "":
		return checkLogLevel(r.logLevel)
	}
	return nil
}

func (r *request) dispatchStateless() (call.Result, error) {
	switch r.Method {
	case wire.Discover:
		return r.introduce(call.Result{}.With("supportedVersions", rawjson.Of(wire.Revisions()))), nil
	case wire.Listen:
		return r.listen()
	}
	return nil, r.unknownMethod()
}

// statelessResult adds what this revision wants in a result.
func (r *request) statelessResult(result call.Result) call.Result {
	if !result.Has("resultType") {
		result = result.With("resultType", rawjson.Value(`"complete"`))
		switch r.Method {
		case wire.Discover, wire.ListTools, wire.ListPrompts, wire.ListResources, wire.ListTemplates, wire.ReadResource:
			if !result.Has("ttlMs") {
				result = result.With("ttlMs", rawjson.Value("0"))
			}
			result = result.WithText("cacheScope", "private") // rules may hide it from the next user
		}
	}
	return result.With("_meta", result.Object("_meta").With(wire.MetaServer, wire.Implementation(r.peer.server.Gateway.Version())).Value())
}

// listen passes on the notifications that the client asks for, until it or the door stops listening.
func (r *request) listen() (call.Result, error) {
	lease, end := context.WithCancel(r.ctx)
	defer end()
	defer context.AfterFunc(r.peer.listening, end)()
	inbox, wanted, granted := newMailbox(), r.Params.Object("notifications"), rawjson.Object{}
	var lists upstream.Lists
	for _, kind := range upstream.ListKinds() {
		if wanted.Bool(kind.Filter) {
			lists, granted = lists|kind.List, granted.With(kind.Filter, rawjson.Value("true"))
		}
	}
	r.peer.watchLists(lease, lists, inbox.put)
	uris := rawjson.AsArray(wanted.Get("resourceSubscriptions"))
	if len(uris) > maxSubscriptions {
		return nil, tooManySubscriptions()
	}
	var watched []rawjson.Value
	for _, uri := range uris {
		if r.subscribe(lease, rawjson.Unquote(uri), inbox.put) == nil {
			watched = append(watched, uri)
		}
	}
	if watched != nil {
		granted = granted.With("resourceSubscriptions", rawjson.Array(watched...))
	}
	tagged := func(o rawjson.Object) rawjson.Object {
		return o.With("_meta", o.Object("_meta").With(wire.MetaSubscription, r.ID).Value())
	}
	send := func(m *wire.Message) error { return r.send(wire.Notification(m.Method, tagged(m.Params))) }
	if err := send(wire.Notification(wire.Acknowledged, rawjson.Object{}.With("notifications", granted.Value()))); err != nil {
		return nil, err
	}
	return tagged(nil), inbox.forward(lease, send)
}
