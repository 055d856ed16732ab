package upstream

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/wire"
)

const (
	// maxUnread bounds the notifications that wait for one call's slow client. Later ones are dropped.
	maxUnread = 10_000
	// tellTimeout bounds the sending of a message that no call waits for.
	tellTimeout = 10 * time.Second
)

// A transport carries a client's messages, and hands what arrives to [client.receive].
type transport interface {
	// send sends m, which is the request of x unless x is nil. It does not wait for a response.
	send(ctx context.Context, m *wire.Message, x *exchange) error
	close()
}

// A client is the connection to a child or a remote server.
type client struct {
	instance  *instance
	run       *run
	transport transport
	// ctx ends when the connection is lost or closed, and with it all of work.
	ctx     context.Context
	cancel  context.CancelCauseFunc
	work    sync.WaitGroup
	retired chan struct{}
	retire  func()

	// hello is the listing as far as the handshake gives it.
	hello Listing
	// answered is the id of the latest response.
	answered atomic.Int64

	mu       sync.Mutex
	lastID   int64
	open     map[int64]*exchange
	parked   map[string]*parking
	logLevel string
}

// An exchange is a request that has not been answered.
type exchange struct {
	id int64
	// req is nil for a request of Patchbay's own. The client's lock guards it, inbox and err.
	req   *call.Request
	inbox []*wire.Message
	err   error
	wake  chan struct{}
	// hangUp, if not nil, ends the HTTP request that carries the exchange.
	hangUp context.CancelFunc
}

func newClient(in *instance, r *run) *client {
	c := &client{instance: in, run: r, retired: make(chan struct{}), open: map[int64]*exchange{}, parked: map[string]*parking{}}
	c.ctx, c.cancel = context.WithCancelCause(in.server.ctx)
	c.retire = sync.OnceFunc(func() { close(c.retired) })
	return c
}

func (c *client) stateless() bool { return c.hello.Revision == wire.Stateless }

func (c *client) ended() <-chan struct{} { return c.retired }

// lose ends the connection, and every exchange on it.
func (c *client) lose(cause error) {
	c.retire()
	c.cancel(&lostError{cause, c.instance.output.lastWords()})
}

func (c *client) close() {
	c.retire()
	c.mu.Lock()
	c.cancel(wire.ErrClosed)
	for _, p := range c.parked {
		p.expiry.Stop()
	}
	c.mu.Unlock()
	c.transport.close()
	c.work.Wait()
}

// spawn runs f as part of the connection, unless that has ended.
func (c *client) spawn(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx.Err() == nil {
		c.work.Go(f)
	}
}

// tell sends a notification or a response. If that fails, the connection's end says why.
func (c *client) tell(m *wire.Message) {
	if _, queues := c.transport.(*child); queues {
		_ = c.transport.send(c.ctx, m, nil)
		return
	}
	c.spawn(func() {
		ctx, cancel := context.WithTimeout(c.ctx, tellTimeout)
		defer cancel()
		_ = c.transport.send(ctx, m, nil)
	})
}

// begin sends a request whose params may depend on its id.
func (c *client) begin(ctx context.Context, req *call.Request, method string, params func(id rawjson.Value) rawjson.Object) (*exchange, error) {
	if closed(c.retired) {
		return nil, errNotSent
	}
	x := &exchange{req: req, wake: make(chan struct{}, 1)}
	c.mu.Lock()
	c.lastID++
	x.id, c.open[c.lastID] = c.lastID, x
	c.mu.Unlock()
	id := wire.ID(x.id)
	if err := c.transport.send(ctx, &wire.Message{ID: id, Method: method, Params: params(id)}, x); err != nil {
		c.forget(x)
		c.retire()
		return nil, fmt.Errorf("%w: %w", errNotSent, err)
	}
	return x, nil
}

// push adds a message, or a failure, to what x's caller will read. c.mu must be held.
func (x *exchange) push(m *wire.Message, err error) {
	if m == nil {
		x.err = err
	} else if m.ID != nil || len(x.inbox) < maxUnread {
		x.inbox = append(x.inbox, m)
	}
	select {
	case x.wake <- struct{}{}:
	default:
	}
}

// fail ends x, unless its response has arrived.
func (c *client) fail(x *exchange, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	x.push(nil, err)
}

// next waits for the next message of x. After a response or an error, x is over.
func (c *client) next(ctx context.Context, x *exchange) (*wire.Message, error) {
	for lost := false; ; {
		select {
		case <-x.wake:
		case <-c.ctx.Done():
			lost = true
		case <-ctx.Done():
			c.abandon(x, context.Cause(ctx))
			return nil, context.Cause(ctx)
		}
		c.mu.Lock()
		var m *wire.Message
		err := x.err
		if len(x.inbox) > 0 {
			if m, x.inbox = x.inbox[0], x.inbox[1:]; len(x.inbox) > 0 || err != nil {
				x.push(nil, err)
			}
		}
		c.mu.Unlock()
		switch {
		case m != nil:
			return m, nil
		case err != nil:
			c.forget(x)
			return nil, err
		case lost:
			c.forget(x)
			return nil, context.Cause(c.ctx)
		}
	}
}

// forget reports whether x was still unanswered.
func (c *client) forget(x *exchange) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	open := c.open[x.id] != nil
	delete(c.open, x.id)
	return open
}

// abandon tells the server to stop working on x, and refuses the questions that it has asked.
func (c *client) abandon(x *exchange, why error) {
	open := c.forget(x)
	for _, m := range x.inbox {
		if m.IsRequest() {
			c.tell(wire.Response(m.ID, nil, why))
		}
	}
	if !open {
		return
	}
	if x.hangUp != nil {
		x.hangUp()
	}
	// In a stateless revision over HTTP, hanging up is the cancellation.
	if c.hello.Revision != "" && (x.hangUp == nil || !c.stateless()) {
		c.tell(wire.Notification(wire.Cancelled, rawjson.Object{}.With("requestId", wire.ID(x.id)).WithText("reason", why.Error())))
	}
}

// request makes a request of Patchbay's own.
func (c *client) request(ctx context.Context, method string, params rawjson.Object) (rawjson.Object, error) {
	x, err := c.beginOwn(ctx, method, params, c.stateless())
	if err != nil {
		return nil, err
	}
	return c.outcome(ctx, x)
}

func (c *client) beginOwn(ctx context.Context, method string, params rawjson.Object, stateless bool) (*exchange, error) {
	if stateless {
		params = params.With("_meta", c.statelessMeta(nil, nil).Value())
	}
	return c.begin(ctx, nil, method, func(rawjson.Value) rawjson.Object { return params })
}

func (c *client) outcome(ctx context.Context, x *exchange) (rawjson.Object, error) {
	for {
		m, err := c.next(ctx, x)
		if err != nil {
			return nil, err
		}
		if m.Method == "" {
			return m.Outcome()
		}
	}
}

// receive routes what the server sent. via is the exchange whose HTTP response
// carried it, if any. It never waits, so one slow client cannot hold up another.
func (c *client) receive(data []byte, via *exchange) {
	items, _ := wire.Split(data)
	for _, item := range items {
		m, err := wire.Parse(item)
		switch {
		case err != nil:
			c.unreadable(m, item, err)
		case m.Method == "":
			c.respond(m, via)
		case m.ID != nil:
			c.asked(m, via)
		default:
			c.notified(m, via)
		}
	}
}

// unreadable skips what is not a message. If it began as a response, its call fails and does not hang.
func (c *client) unreadable(m *wire.Message, data []byte, fault error) {
	c.instance.output.skipped(data)
	c.mu.Lock()
	defer c.mu.Unlock()
	looksLikeRPC := wire.Code(fault) != wire.CodeInvalidRequest || rawjson.AsObject(data).Has("jsonrpc")
	if x := c.open[wire.Number(m.ID)]; x != nil && m.Method == "" && looksLikeRPC {
		x.push(nil, errors.New("its response cannot be read ("+fault.Error()+")"))
	}
}

func (c *client) respond(m *wire.Message, via *exchange) {
	c.mu.Lock()
	defer c.mu.Unlock()
	id := wire.Number(m.ID)
	if via != nil && m.ID == nil {
		id = via.id
	}
	if x := c.open[id]; x != nil {
		delete(c.open, id)
		c.answered.Store(id)
		x.push(m, nil)
	}
}

func (c *client) notified(m *wire.Message, via *exchange) {
	c.mu.Lock()
	var x *exchange
	switch m.Method {
	case wire.Progress:
		x = c.open[wire.Number(m.Params.Get(wire.MetaProgress))]
	case wire.Acknowledged:
		x = c.open[wire.Number(m.Params.Object("_meta").Get(wire.MetaSubscription))]
	case wire.Log:
		x = c.attribute(via, func(req *call.Request) bool { return req.LogLevel != "" })
	}
	if x != nil {
		x.push(m, nil)
	}
	c.mu.Unlock()
	if x == nil && m.Method != wire.Progress && m.Method != wire.Acknowledged && m.Method != wire.Cancelled {
		c.instance.notice(c.run, m)
	}
}

// attribute finds the call that a message with no token belongs to. Only HTTP
// can say. Elsewhere it is taken to be the newest call that fits, and none if
// several users have calls in flight. c.mu must be held.
func (c *client) attribute(via *exchange, fits func(*call.Request) bool) *exchange {
	if via != nil {
		if c.open[via.id] != nil && via.req != nil && fits(via.req) {
			return via
		}
		return nil
	}
	var newest, other *exchange
	for _, x := range c.open {
		if x.req == nil {
			continue
		}
		if other != nil && other.req.Caller.User != x.req.Caller.User {
			return nil
		}
		if other = x; fits(x.req) && (newest == nil || x.id > newest.id) {
			newest = x
		}
	}
	return newest
}
