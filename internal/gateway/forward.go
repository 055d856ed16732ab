package gateway

import (
	"cmp"
	"context"
	"strings"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/rawjson"
)

// forwardedState stands before the requestState of a forwarded call, so that
// the outer call's confirm stage does not take it for its own.
const forwardedState = "patchbay-via:"

type forwardArgs struct {
	Tool string `json:"tool" jsonschema:"the tool's name, as search gave it"`
	// Arguments is a map for the sake of its schema. What is passed on is the caller's own bytes.
	Arguments map[string]rawjson.Value `json:"arguments,omitempty" jsonschema:"its arguments, which must fit its inputSchema"`
}

func (s *state) readTool() ownTool {
	t := newOwnTool("read", "Run a read-only tool that "+call.SearchTool+" found. It refuses any tool that can change something.",
		`{"readOnlyHint":true,"openWorldHint":true}`, s.forward)
	t.selfPaged = true
	return t
}

func (s *state) anyTool() ownTool {
	t := newOwnTool("call", "Run any tool that "+call.SearchTool+" found, including one that changes or deletes things. The user may be asked first.",
		`{"readOnlyHint":false,"destructiveHint":true,"openWorldHint":true}`, s.forward)
	t.selfPaged = true
	return t
}

// forward sends one call along the whole path, with the outer call's progress and questions.
func (s *state) forward(ctx context.Context, req *call.Request, in forwardArgs) (call.Result, error) {
	if in.Tool == call.ReadTool || in.Tool == call.AnyTool {
		return nil, call.Errorf(call.Invalid, "%s cannot run %s. Give it the name of a tool that %s found.", req.Name, in.Tool, call.SearchTool)
	}
	inner := call.Tool(req.Caller, in.Tool, nil)
	if in.Arguments != nil {
		inner.Args = rawjson.AsObject(req.Args).Get("arguments")
	}
	inner.Via, inner.ReadOnly = cmp.Or(req.Via, req.Name), req.Name == call.ReadTool
	inner.Meta, inner.Extra, inner.Capabilities = req.Meta, req.Extra, req.Capabilities
	inner.Notify, inner.LogLevel = req.Notify, req.LogLevel
	inner.Reply = call.Reply{Answers: req.Reply.Answers, Err: req.Reply.Err}
	if state := strings.TrimPrefix(rawjson.Unquote(req.Reply.State), forwardedState); state != "" {
		inner.Reply.State = rawjson.Quote(state)
	}

	result, err := s.gateway.Handle(ctx, inner)
	switch {
	case call.KindOf(err) == call.NotFound:
		// The host's request was sound, so this is for the model to put right.
		return nil, call.Errorf(call.Invalid, "there is no tool %q.%s Find one with %s.",
			in.Tool, s.catalog(req.Caller).Suggest(call.Tools, in.Tool), call.SearchTool)
	case err == nil && call.NeedsInput(result):
		return result.WithText("requestState", forwardedState+result.Text("requestState")), nil
	}
	return result, err
}
