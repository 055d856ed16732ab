package gateway

import (
	"context"
	"errors"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/policy"
	"github.com/patchbay/patchbay/internal/wire"
)

// newPath lists the stages that every call passes, in order.
func (s *state) newPath() call.Handler {
	g := s.gateway
	return call.Chain(call.HandlerFunc(deliver),
		g.recorder.Record(s.masker),
		s.maskErrors,
		s.resolve,
		policy.Validate,
		s.policy.Authorize,
		s.policy.Limit,
		s.desk.Confirm,
		g.recorder.WriteAhead(s.masker),
		g.pager.Page,
		s.maskResults,
		timeout,
	)
}

func deliver(ctx context.Context, req *call.Request) (call.Result, error) {
	return req.Target.Upstream.Handle(ctx, req)
}

var errTimedOut = errors.New("the call took longer than tool_timeout_sec")

// timeout ends a call that outlives its server's tool_timeout_sec, which tells the server to stop.
func timeout(next call.Handler) call.Handler {
	return call.HandlerFunc(func(ctx context.Context, req *call.Request) (call.Result, error) {
		server := req.Target.Server
		ctx, cancel := context.WithTimeoutCause(ctx, server.ToolTimeout(), errTimedOut)
		defer cancel()
		result, err := next.Handle(ctx, req)
		if err != nil && errors.Is(context.Cause(ctx), errTimedOut) {
			return nil, call.Errorf(call.Unreachable, "%s timed out after %s, and server %q was told to stop. It may have had some effect. "+
				"Ask for less at once, or raise the server's `tool_timeout_sec`.", req.Name, server.ToolTimeout(), server.Name)
		}
		return result, err
	})
}

// maskResults hides secrets in all that a server sends back. It runs before paging, so that no page holds one.
func (s *state) maskResults(next call.Handler) call.Handler {
	return call.HandlerFunc(func(ctx context.Context, req *call.Request) (call.Result, error) {
		// The masker is taken late, since the call itself may refresh a token.
		if notify := req.Notify; notify != nil {
			req.Notify = func(m *wire.Message) { notify(wire.Notification(m.Method, s.masker().Object(m.Params))) }
		}
		result, err := next.Handle(ctx, req)
		return s.masker().Object(result), err
	})
}

// maskErrors hides secrets in the error of any stage.
func (s *state) maskErrors(next call.Handler) call.Handler {
	return call.HandlerFunc(func(ctx context.Context, req *call.Request) (call.Result, error) {
		result, err := next.Handle(ctx, req)
		if err == nil {
			return result, nil
		}
		masked := s.masker().Text(err.Error())
		if own, ok := errors.AsType[*call.Error](err); ok {
			return nil, &call.Error{Kind: own.Kind, Message: masked, Cause: own.Cause}
		}
		if rpc, ok := errors.AsType[*wire.Error](err); ok {
			return nil, &wire.Error{Code: rpc.Code, Message: masked, Data: s.masker().JSON(rpc.Data)}
		}
		if masked != err.Error() {
			return nil, errors.New(masked)
		}
		return nil, err
	})
}
