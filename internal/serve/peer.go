package serve

import (
	"context"
	"fmt"
	"sync"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/wire"
)

// A sender delivers a message to a client.
type sender func(*wire.Message) error

var errWithdrawn = fmt.Errorf("the client cancelled the request (%w)", context.Canceled)

// A peer is one client: a stdio connection, an HTTP session, or all that one
// user sends over HTTP in a revision without sessions.
type peer struct {
	server *Server
	caller *call.Caller
	// send takes what belongs to no request. It does not block.
	send sender
	// ctx lasts as long as the client stays.
	ctx context.Context
	end context.CancelFunc
	// listening ends before ctx does, when the door winds down. What waits for the client then gives up.
	listening context.Context
	watchOnce sync.Once

	mu       sync.Mutex
	inFlight int
	running  map[string]*request
	// The rest is for the revisions with sessions.
	greeting      greeting
	lastQuestion  int64
	questions     map[int64]chan *wire.Message
	subscriptions map[string]context.CancelFunc
}

// A greeting is what a client says of itself, in initialize or with each request.
type greeting struct {
	revision     string
	info         rawjson.Value
	capabilities rawjson.Object
	logLevel     string
}

func (s *Server) newPeer(ctx, listening context.Context, caller call.Caller, send sender) *peer {
	p := &peer{server: s, caller: &caller, send: send, listening: listening}
	p.questions, p.subscriptions = map[int64]chan *wire.Message{}, map[string]context.CancelFunc{}
	p.ctx, p.end = context.WithCancel(ctx)
	caller.Session = call.NewSession(p.ctx)
	caller.Session.Notify, caller.Session.Ask = p.notify, p.askOutsideCall
	return p
}

func (p *peer) greeted() greeting {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.greeting
}

// accept takes a message from the client, in the order of arrival. For a
// request it returns the work to do, which the caller must run. related takes
// what the client gets about that request before its response.
func (p *peer) accept(ctx context.Context, m *wire.Message, related sender) *request {
	switch {
	case m.IsRequest():
		return p.admit(ctx, m, related)
	case m.Method == "":
		p.answered(m)
	case m.Method == wire.Cancelled:
		p.mu.Lock()
		defer p.mu.Unlock()
		if r := p.running[string(m.Params.Get("requestId"))]; r != nil {
			r.cancel(errWithdrawn)
		}
	case m.Method == wire.RootsChanged:
		p.server.Gateway.RootsChanged(p.caller)
	}
	return nil
}

func (p *peer) admit(ctx context.Context, m *wire.Message, related sender) *request {
	r := &request{Message: m, peer: p, send: related, meta: m.Params.Object("_meta")}
	r.ctx, r.cancel = context.WithCancelCause(ctx)
	if r.stateless = isStateless(m, r.meta); r.stateless {
		r.fault = r.readMeta()
	} else if m.Method == wire.Initialize {
		r.fault = p.initialize(m.Params)
	}
	all := p.server.calls.Add(1)
	p.mu.Lock()
	defer p.mu.Unlock()
	if !r.stateless {
		r.greeting = p.greeting
	}
	if p.inFlight++; p.inFlight > maxCallsPerClient || all > maxCalls {
		r.fault = wire.Errorf(wire.CodeBusy, "Too many requests are in flight: the limit is %d for one client and %d in all. "+
			"This one was not run. Send it again when others have ended.", maxCallsPerClient, maxCalls)
	}
	if p.running != nil {
		p.running[string(m.ID)] = r
	}
	return r
}

func (p *peer) release(r *request) {
	r.cancel(nil)
	p.server.calls.Add(-1)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.inFlight--; p.running[string(r.ID)] == r {
		delete(p.running, string(r.ID))
	}
}

// takeCancellations is for a peer that is one client, whose request ids are its own.
func (p *peer) takeCancellations() *peer {
	p.running = map[string]*request{}
	return p
}

// runAll answers the requests of a batch at once. It leaves out those that were cancelled.
func runAll(requests []*request) []*wire.Message {
	var mu sync.Mutex
	var running sync.WaitGroup
	var responses []*wire.Message
	for _, r := range requests {
		running.Go(func() {
			if response := r.run(); response != nil {
				mu.Lock()
				defer mu.Unlock()
				responses = append(responses, response)
			}
		})
	}
	running.Wait()
	return responses
}

// acceptBatch calls accept with each message of a batch. It also returns the answers to those that cannot be read.
func acceptBatch(items []rawjson.Value, accept func(*wire.Message) *request) (requests []*request, faults []*wire.Message) {
	if len(items) > maxCallsPerClient {
		return nil, []*wire.Message{refusal(nil, wire.Errorf(wire.CodeBusy, "A batch may have %d messages. Send smaller ones.", maxCallsPerClient))}
	}
	for _, item := range items {
		if m, err := wire.Parse(item); err != nil {
			faults = append(faults, refusal(m.ID, err))
		} else if r := accept(m); r != nil {
			requests = append(requests, r)
		}
	}
	return requests, faults
}

// refusal answers a message whose id may be unknown.
func refusal(id rawjson.Value, err error) *wire.Message {
	if id == nil {
		id = rawjson.Value("null")
	}
	return wire.Response(id, nil, err)
}
