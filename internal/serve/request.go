package serve

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/wire"
)

// A request is one that a client has sent, until it is answered.
type request struct {
	*wire.Message
	greeting
	peer      *peer
	send      sender
	meta      rawjson.Object
	stateless bool
	// fault is why the request is refused unread.
	fault  error
	ctx    context.Context
	cancel context.CancelCauseFunc
}

// run returns the response, or nil if the client no longer wants one.
func (r *request) run() *wire.Message {
	defer r.peer.release(r)
	if r.fault != nil {
		return wire.Response(r.ID, nil, r.fault)
	}
	result, err := r.dispatch()
	if errors.Is(context.Cause(r.ctx), errWithdrawn) {
		return nil
	}
	if err != nil {
		if result, err = r.explain(err); err != nil {
			return wire.Response(r.ID, nil, err)
		}
	}
	if r.stateless {
		return wire.Response(r.ID, r.statelessResult(result), nil)
	}
	return wire.Response(r.ID, sessionResult(result), nil)
}

func (r *request) dispatch() (call.Result, error) {
	switch r.Method {
	case wire.CallTool, wire.GetPrompt, wire.ReadResource, wire.Complete:
		return r.relay()
	case wire.ListTools, wire.ListPrompts, wire.ListResources, wire.ListTemplates:
		return r.list()
	}
	switch {
	case wire.IsTaskMethod(r.Method):
		return r.relay()
	case r.stateless:
		return r.dispatchStateless()
	}
	return r.dispatchInSession()
}

func (r *request) unknownMethod() error {
	return wire.Errorf(wire.CodeMethodNotFound, "Patchbay has no method %q in this revision of MCP.", r.Method)
}

// relay takes the request along the call path.
func (r *request) relay() (call.Result, error) {
	req, err := r.call()
	if err != nil {
		return nil, err
	}
	if r.stateless {
		req.Reply = call.Reply{State: r.Params.Get("requestState"), Answers: r.Params.Get("inputResponses")}
		return r.peer.server.Gateway.Handle(r.ctx, req)
	}
	return call.Converse(r.ctx, r.peer.server.Gateway, req, func(ctx context.Context, method string, params rawjson.Object) (rawjson.Object, error) {
		return r.peer.ask(ctx, r.send, method, params)
	})
}

func (r *request) call() (*call.Request, error) {
	req := &call.Request{
		Method: r.Method, Caller: r.peer.caller, Capabilities: r.capabilities, LogLevel: r.logLevel,
		Meta:   r.meta.Without(wire.MetaVersion, wire.MetaCapabilities, wire.MetaClient, wire.MetaLogLevel),
		Notify: func(m *wire.Message) { _ = r.send(m) }, // a client that has gone misses nothing
	}
	for _, param := range r.Params {
		if !isInterpreted(param.Name) {
			req.Extra = append(req.Extra, param)
		}
	}
	if r.Params.Has("arguments") {
		req.Args = r.Params.Get("arguments")
	}
	params, key := r.Params, wire.NameKey(r.Method)
	if r.Method == wire.Complete {
		params, key = params.Object("ref"), req.RefKey()
	}
	if req.Name = params.Text(key); req.Name == "" {
		return nil, wire.Errorf(wire.CodeInvalidParams, "%s needs a %s, as a string.", r.Method, key)
	}
	return req, nil
}

// isInterpreted reports whether a param is one that the gateway writes anew.
// Letter case does not count: a server that ignores it must not find a second
// name or set of arguments, which no guard has seen.
func isInterpreted(name string) bool {
	return slices.ContainsFunc([]string{"name", "arguments", "_meta", "uri", "taskId", "requestState", "inputResponses"},
		func(known string) bool { return strings.EqualFold(name, known) }) || name != "ref" && strings.EqualFold(name, "ref")
}

// explain puts a failure as MCP wants it: in a tool's result if a model can act on it, and otherwise as an error.
func (r *request) explain(err error) (call.Result, error) {
	kind := call.KindOf(err)
	if rpc, ok := errors.AsType[*wire.Error](err); ok && kind == 0 {
		if rpc.Code == wire.CodeResourceNotFound && r.stateless {
			return nil, &wire.Error{Code: wire.CodeInvalidParams, Message: rpc.Message, Data: rpc.Data}
		}
		return nil, rpc
	}
	failure := &wire.Error{Code: wire.CodeInternal, Message: err.Error()}
	switch {
	case kind == call.NotFound && r.Method == wire.ReadResource:
		failure.Code, failure.Data = wire.CodeInvalidParams, rawjson.Object{}.With("uri", r.Params.Get("uri")).Value()
		if !r.stateless {
			failure.Code = wire.CodeResourceNotFound
		}
	case kind != call.NotFound && r.Method == wire.CallTool:
		return call.Failure(err), nil
	case kind == call.NotFound, kind == call.Invalid:
		failure.Code = wire.CodeInvalidParams
	}
	return nil, failure
}
