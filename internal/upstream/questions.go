package upstream

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/wire"
)

// A server with sessions asks its questions as requests, in the middle of a
// call. Such a call is parked, and its caller gets a result that asks for input.
// When the caller comes back with the answer, the same call goes on.

const (
	parkedFor   = 15 * time.Minute
	questionKey = "question"
)

var errUnanswered = errors.New("the question was not answered in time")

// A parking is a call whose question is out.
type parking struct {
	exchange *exchange
	question *wire.Message
	// Only the same user, calling the same thing, may answer.
	user, target string
	expiry       *time.Timer
}

// asked routes a request from the server.
func (c *client) asked(m *wire.Message, via *exchange) {
	if m.Method == wire.Ping {
		c.tell(wire.Response(m.ID, nil, nil))
		return
	}
	c.mu.Lock()
	x := c.attribute(via, func(req *call.Request) bool { return call.Supports(req.Capabilities, m.Method, m.Params) })
	if x != nil {
		x.push(m, nil)
	}
	c.mu.Unlock()
	if x == nil {
		c.spawn(func() {
			result, err := c.askOutsideCall(m)
			c.tell(wire.Response(m.ID, result, err))
		})
	}
}

// askOutsideCall puts a question to any client of this user that can take one.
func (c *client) askOutsideCall(m *wire.Message) (rawjson.Object, error) {
	ctx, cancel := context.WithTimeoutCause(c.ctx, parkedFor, errUnanswered)
	defer cancel()
	for _, session := range c.instance.sessions() {
		if session.Ask != nil {
			if result, err := session.Ask(ctx, m.Method, m.Params); wire.Code(err) != wire.CodeMethodNotFound {
				return result, err
			}
		}
	}
	if m.Method == wire.ListRoots {
		return rawjson.Object{}.With("roots", rawjson.Array()), nil
	}
	return nil, call.Unsupported(m.Method)
}

// rootsChanged has a server with sessions ask for the client's roots again, before it gets the next request.
func (c *client) rootsChanged(ctx context.Context) {
	if !c.stateless() {
		ctx, cancel := context.WithTimeout(ctx, tellTimeout)
		defer cancel()
		_ = c.transport.send(ctx, wire.Notification(wire.RootsChanged, nil), nil) // the next request meets the same fault
	}
}

// RootsChanged passes on a client's notice that its roots have changed, if the server runs for it.
// It does not wait for the server, since the client's next message waits for it.
func (s *Server) RootsChanged(caller *call.Caller) {
	in := s.instance(caller.User)
	in.mu.Lock()
	r, holds := in.run, in.holders[caller.Session] != nil
	in.mu.Unlock()
	if r != nil && holds && closed(r.ready) {
		if c, ok := r.conn.(*client); ok && !c.stateless() {
			c.tell(wire.Notification(wire.RootsChanged, nil))
		}
	}
}

func (c *client) park(x *exchange, question *wire.Message, req *call.Request) call.Result {
	handle := rand.Text()
	p := &parking{exchange: x, question: question, user: req.Caller.User, target: req.Target.Original}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.parked[handle] = p
	p.expiry = time.AfterFunc(parkedFor, func() {
		if c.unpark(handle, p.user, p.target) != nil {
			c.tell(wire.Response(question.ID, nil, errUnanswered))
			c.abandon(x, errUnanswered)
		}
	})
	return call.Question(questionKey, question.Method, question.Params, handle)
}

func (c *client) unpark(handle, user, target string) *parking {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.parked[handle]
	if p == nil || p.user != user || p.target != target {
		return nil
	}
	delete(c.parked, handle)
	p.expiry.Stop()
	return p
}

func (c *client) hasParked() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.parked) > 0
}

func (c *client) resume(ctx context.Context, req *call.Request) (call.Result, error) {
	p := c.unpark(rawjson.Unquote(req.Reply.State), req.Caller.User, req.Target.Original)
	if p == nil {
		return nil, wire.Errorf(wire.CodeInvalidParams,
			"The requestState is unknown: it was used already, it has expired, or its server has restarted. Make the call again without it.")
	}
	answer := rawjson.AsObject(req.Reply.Answers).Object(questionKey)
	if answer == nil && req.Reply.Err == nil {
		return c.park(p.exchange, p.question, req), nil
	}
	c.tell(wire.Response(p.question.ID, answer, req.Reply.Err))
	return c.await(ctx, p.exchange, req)
}
