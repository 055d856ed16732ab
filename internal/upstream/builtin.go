package upstream

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/wire"
	"github.com/patchbay/patchbay/tool"
)

// A builtin is the connection to a server in this process.
type builtin struct {
	server *tool.Server

	mu       sync.Mutex
	sessions map[*call.Session]*builtinSession
	closing  sync.WaitGroup
}

type builtinSession struct {
	state tool.Session
	end   func()
	stop  func() bool
}

func (b *builtin) Handle(ctx context.Context, req *call.Request) (call.Result, error) {
	switch {
	case req.Reply.Err != nil:
		return nil, req.Reply.Err
	case req.Method == wire.Complete:
		return noCompletions(), nil
	}
	inner := &tool.Request{
		Method: req.Method, Name: req.Target.Original, Arguments: req.Args,
		Checked: req.Method == wire.CallTool, Allowed: req.Class, Withholds: req.Withholds,
		Caller: req.Caller.Identity, Session: b.session(req.Caller.Session),
		State: rawjson.Unquote(req.Reply.State), Responses: req.Reply.Answers,
	}
	inner.PageChars, inner.PageBytes = req.PageLimit()
	if token := req.Meta.Get(wire.MetaProgress); token != nil && req.Notify != nil {
		inner.Progress = func(done, total float64, message string) {
			req.Notify(wire.Notification(wire.Progress, rawjson.ObjectOf(struct {
				Token   rawjson.Value `json:"progressToken"`
				Done    float64       `json:"progress"`
				Total   float64       `json:"total,omitzero"`
				Message string        `json:"message,omitzero"`
			}{token, done, total, message})))
		}
	}
	response, err := b.server.Handle(ctx, inner)
	switch {
	case errors.Is(err, tool.ErrNotFound):
		return nil, call.Errorf(call.NotFound, "%w", err)
	case err != nil:
		return nil, wire.Errorf(wire.CodeInvalidParams, "%v", err)
	}
	result := call.Result(response)
	if result.Bool("isError") && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return result, nil
}

// session returns the state that the server keeps for one client.
func (b *builtin) session(of *call.Session) *tool.Session {
	if of == nil {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	s := b.sessions[of]
	if s == nil {
		s = new(builtinSession)
		s.end = func() {
			defer b.closing.Done()
			b.mu.Lock()
			delete(b.sessions, of)
			b.mu.Unlock()
			warnUnclosed(s.state.Close())
		}
		b.closing.Add(1)
		s.stop, b.sessions[of] = of.OnEnd(s.end), s
	}
	return &s.state
}

func (b *builtin) list(ctx context.Context) (*Listing, error) {
	listing := &Listing{
		Revision: wire.Stateless, Transport: "builtin", Instructions: b.server.Instructions(),
		Capabilities: rawjson.AsObject(rawjson.Value(`{"tools":{},"prompts":{},"resources":{}}`)),
	}
	return listing, listing.fill(ctx, func(ctx context.Context, method string, _ rawjson.Object) (rawjson.Object, error) {
		response, err := b.server.Handle(ctx, &tool.Request{Method: method})
		return rawjson.Object(response), err
	})
}

// watch has nothing to do: a built-in reports no changes.
func (b *builtin) watch(_, _ context.Context, _ string) error { return nil }

func (b *builtin) ended() <-chan struct{} { return nil }

func (b *builtin) close() {
	b.mu.Lock()
	for _, s := range b.sessions {
		if s.stop() {
			go s.end()
		}
	}
	b.mu.Unlock()
	b.closing.Wait()
	warnUnclosed(b.server.Close())
}

func warnUnclosed(err error) {
	if err != nil {
		slog.Warn("a built-in server did not close cleanly: " + err.Error())
	}
}
