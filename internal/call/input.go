package call

import (
	"context"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/wire"
)

// maxRounds bounds how often one call may come back with questions.
const maxRounds = 100

// A Reply answers a result that asked for input. The zero Reply starts a call.
type Reply struct {
	// State is the result's requestState, still encoded.
	State rawjson.Value
	// Answers has the client's result for each of the result's inputRequests.
	Answers rawjson.Value
	// Err says why the client could not answer.
	Err error
}

// Question returns a result that asks the client one thing, under key.
func Question(key, method string, params rawjson.Object, state string) Result {
	request := rawjson.Object{}.WithText("method", method).With("params", params.Value())
	return Result{}.WithText("resultType", "input_required").
		With("inputRequests", rawjson.Object{}.With(key, request.Value()).Value()).
		WithText("requestState", state)
}

// NeedsInput reports whether result asks for input before the call can go on.
func NeedsInput(result Result) bool { return result.Text("resultType") == "input_required" }

// Supports reports whether a client with the given capabilities answers a question.
func Supports(capabilities rawjson.Object, method string, params rawjson.Object) bool {
	switch method {
	case wire.Sample:
		return capabilities.Has("sampling")
	case wire.ListRoots:
		return capabilities.Has("roots")
	case wire.Elicit:
		modes := capabilities.Object("elicitation")
		if params.Text("mode") == "url" {
			return modes.Has("url")
		}
		return modes != nil && (modes.Has("form") || !modes.Has("url"))
	}
	return false
}

// Unsupported is the answer to a question that the client cannot take.
func Unsupported(method string) error {
	return wire.Errorf(wire.CodeMethodNotFound, "The client does not support %s, so the question cannot be put to it.", method)
}

// An Asker answers one question: an elicitation, a sampling request or a request for roots.
type Asker func(ctx context.Context, method string, params rawjson.Object) (rawjson.Object, error)

// Converse makes a call, and makes it again with ask's answers for as long as
// it needs input. ask gets only what req.Capabilities allow. req is not changed.
func Converse(ctx context.Context, h Handler, req *Request, ask Asker) (Result, error) {
	reply := req.Reply
	for range maxRounds {
		round := *req
		round.Reply = reply
		result, err := h.Handle(ctx, &round)
		if err != nil || !NeedsInput(result) {
			return result, err
		}
		if reply.Err != nil && string(reply.State) == string(result.Get("requestState")) {
			return nil, reply.Err
		}
		reply = answer(ctx, req.Capabilities, result, ask)
	}
	return nil, Errorf(Unreachable, "%s still asked for input after %d rounds, so it was given up. This is a fault in its server.", req.Name, maxRounds)
}

func answer(ctx context.Context, capabilities rawjson.Object, result Result, ask Asker) Reply {
	reply := Reply{State: result.Get("requestState")}
	var answers rawjson.Object
	for _, member := range result.Object("inputRequests") {
		question := rawjson.AsObject(member.Value)
		method, params := question.Text("method"), question.Object("params")
		if !Supports(capabilities, method, params) {
			reply.Err = Unsupported(method)
			return reply
		}
		var response rawjson.Object
		if response, reply.Err = ask(ctx, method, params); reply.Err != nil {
			return reply
		}
		answers = answers.With(member.Name, response.Value())
	}
	if answers != nil {
		reply.Answers = answers.Value()
	}
	return reply
}
