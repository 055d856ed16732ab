// Package call defines the one path that every call takes, whichever door it
// came in by: a [Request], the [Handler] that answers it, and the stages between.
//
// Requests and results are those of MCP revision 2026-07-28. The doors and the
// upstream clients translate for the others.
package call

import (
	"context"
	"slices"
	"time"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/schema"
	"github.com/patchbay/patchbay/internal/wire"
	"github.com/patchbay/patchbay/tool"
)

// A Handler answers requests, and is safe for concurrent use. Its error is an
// [*Error] of Patchbay's, a [*wire.Error] from a server, or the context's.
type Handler interface {
	Handle(ctx context.Context, req *Request) (Result, error)
}

// HandlerFunc makes a function a [Handler].
type HandlerFunc func(context.Context, *Request) (Result, error)

// Handle calls f.
func (f HandlerFunc) Handle(ctx context.Context, req *Request) (Result, error) { return f(ctx, req) }

// A Stage does one thing to each call on its way to the next handler.
type Stage func(next Handler) Handler

// Chain returns a handler that runs the stages in order, and then last.
func Chain(last Handler, stages ...Stage) Handler {
	for _, stage := range slices.Backward(stages) {
		last = stage(last)
	}
	return last
}

// A Request is one call of a tool, read of a resource, or the like. Stages
// change it as it passes, so each use needs one of its own.
type Request struct {
	Method string
	// Name is the tool, prompt, resource URI or task, as the caller knows it.
	Name string
	// Args are the arguments of a tool or prompt.
	Args rawjson.Value
	// Retype, if not nil, makes Args anew once the tool's schema is known, for a caller who has only text.
	Retype func(*schema.Schema) rawjson.Value
	// Meta and Extra are the client's _meta and other params, for the server.
	Meta, Extra rawjson.Object

	Caller *Caller
	// Capabilities are the client's. They say which questions it can answer.
	Capabilities rawjson.Object
	// Notify, if not nil, takes the call's progress and log messages.
	Notify func(*wire.Message)
	// LogLevel is the least severe log message wanted, or "" for none.
	LogLevel string
	// Lease makes a subscription, and its use of Notify, last until it is done.
	// That Notify must not block.
	Lease context.Context
	// Via is the gateway's own tool that makes this call for the client, if any.
	// The host has then not seen the call by its name.
	Via string
	// ReadOnly refuses any but a read tool.
	ReadOnly bool

	// Reply continues a call whose result asked for input.
	Reply Reply

	// Target is set by the resolve stage.
	Target *Target
	// Twin, which resolve may set too, is a tool call that reads the same thing. Rules against it hold for this request.
	Twin *Request
	// Class is how much harm this call can do, as set by the authorize stage.
	Class tool.Class
	// Withholds, which authorize sets too, lets a built-in ask the rules about what else it reaches; see [tool.Withheld].
	Withholds func(argument string, spellings []string) bool
	// Trail is what the stages leave for the record.
	Trail Trail
}

// Tool returns a request to call the named tool.
func Tool(caller *Caller, name string, args rawjson.Value) *Request {
	return &Request{Method: wire.CallTool, Name: name, Args: args, Caller: caller}
}

// Subject returns what sort of thing the request names.
func (r *Request) Subject() Subject {
	switch r.Method {
	case wire.CallTool:
		return Tools
	case wire.GetPrompt:
		return Prompts
	case wire.ReadResource, wire.Subscribe:
		return Resources
	case wire.Complete:
		if r.Extra.Object("ref").Text("type") == "ref/prompt" {
			return Prompts
		}
		return Resources
	}
	return Tasks
}

// RefKey returns the member of a completion's ref that names what is completed.
func (r *Request) RefKey() string {
	if r.Subject() == Prompts {
		return "name"
	}
	return "uri"
}

// PageLimit returns how many characters and bytes a page of the result may have. 0 is no limit.
func (r *Request) PageLimit() (chars, bytes int) {
	if r.Caller.Whole || r.Target.PageChars == 0 {
		return 0, 0
	}
	return r.Target.PageChars, r.Caller.PageBytes
}

// A Subject is a sort of thing that servers offer.
type Subject string

// The subjects.
const (
	Tools     Subject = "tool"
	Prompts   Subject = "prompt"
	Resources Subject = "resource"
	Tasks     Subject = "task"
)

// A Trail says how a call went.
type Trail struct {
	// Decision is whether the call was let through and why, such as "allowed by rule 2".
	Decision string
	// Confirm says that a person must agree first.
	Confirm bool
	// Rule is the rule that decided, or nil if the defaults did.
	Rule *config.Rule
	// InServer is the time spent waiting for the server.
	InServer time.Duration
	// Record is the id of the call's record, once it has been written ahead.
	Record int64
}
