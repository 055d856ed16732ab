package upstream

import (
	"context"
	"strings"
	"time"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/wire"
)

// relisten is the pause before a broken stream of notifications is opened again.
const relisten = time.Second

// A watch is the one subscription to a resource that an instance's clients share.
type watch struct {
	lease       context.Context
	end         context.CancelFunc
	run         *run // the one that has been asked for updates
	subscribers map[*call.Request]bool
}

func (in *instance) subscribe(ctx context.Context, r *run, req *call.Request) error {
	uri := req.Target.Original
	in.mu.Lock()
	w := in.watches[uri]
	if w == nil {
		w = &watch{subscribers: map[*call.Request]bool{}}
		w.lease, w.end = context.WithCancel(in.server.ctx)
		in.watches[uri] = w
	}
	w.subscribers[req] = true
	first := w.run != r
	w.run = r
	in.mu.Unlock()
	leave := func() {
		in.mu.Lock()
		defer in.mu.Unlock()
		if delete(w.subscribers, req); len(w.subscribers) == 0 {
			w.end()
			delete(in.watches, uri)
		}
	}
	if first {
		if err := r.conn.watch(ctx, w.lease, uri); err != nil {
			leave()
			return err
		}
	}
	context.AfterFunc(req.Lease, leave)
	return nil
}

// rewatch renews the subscriptions of an earlier run.
func (in *instance) rewatch(r *run) {
	leases := map[string]context.Context{}
	in.mu.Lock()
	for uri, w := range in.watches {
		if w.run != r {
			w.run, leases[uri] = r, w.lease
		}
	}
	in.mu.Unlock()
	for uri, lease := range leases {
		ctx, cancel := context.WithTimeout(lease, tellTimeout)
		if err := r.conn.watch(ctx, lease, uri); err != nil {
			in.output.note("the subscription to " + uri + " was not renewed: " + err.Error())
		}
		cancel()
	}
}

// restartIfWatched starts the server again for subscribers, who make no call that would.
func (in *instance) restartIfWatched() {
	in.mu.Lock()
	watched, wait := len(in.watches) > 0 && in.run == nil, time.Until(in.retryAt)
	in.mu.Unlock()
	if watched && sleep(in.server.ctx, wait) {
		if r, _, err := in.acquire(nil); err == nil {
			in.release(r)
		}
	}
}

// updated tells the subscribers of a resource, or of one that contains it, that it has changed.
func (in *instance) updated(m *wire.Message) {
	uri := m.Params.Text("uri")
	var subscribers []*call.Request
	in.mu.Lock()
	for watched, w := range in.watches {
		if uri == watched || strings.HasPrefix(uri, strings.TrimSuffix(watched, "/")+"/") {
			for req := range w.subscribers {
				subscribers = append(subscribers, req)
			}
		}
	}
	in.mu.Unlock()
	for _, req := range subscribers {
		public := req.Name + strings.TrimPrefix(uri, req.Target.Original)
		req.Notify(wire.Notification(m.Method, m.Params.Without("_meta").WithText("uri", public)))
	}
}

func (c *client) watch(ctx, lease context.Context, uri string) error {
	if !c.hello.Capabilities.Object("resources").Bool("subscribe") {
		return nil // it never reports a change, so there is none to pass on
	}
	if c.stateless() {
		return c.listen(ctx, lease, rawjson.Object{}.With("resourceSubscriptions", rawjson.Array(rawjson.Quote(uri))), nil)
	}
	params := rawjson.Object{}.WithText("uri", uri)
	if _, err := c.request(ctx, wire.Subscribe, params); err != nil {
		return err
	}
	c.spawn(func() {
		select {
		case <-c.ctx.Done():
			return
		case <-lease.Done():
		}
		// The lock keeps this from undoing a newer subscription to the same resource.
		c.instance.mu.Lock()
		var x *exchange
		if c.instance.watches[uri] == nil {
			x, _ = c.beginOwn(c.ctx, wire.Unsubscribe, params, false)
		}
		c.instance.mu.Unlock()
		if x != nil {
			_, _ = c.outcome(c.ctx, x) // updates that still come reach nobody
		}
	})
	return nil
}

// followLists opens the stream on which the server says that its lists have changed.
func (c *client) followLists(ctx context.Context) {
	if !c.stateless() {
		if remote, ok := c.transport.(*streamable); ok {
			c.spawn(remote.listen)
		}
		return
	}
	var filter rawjson.Object
	for _, kind := range ListKinds() {
		if c.hello.Capabilities.Object(kind.Capability).Bool("listChanged") {
			filter = filter.With(kind.Filter, rawjson.Value("true"))
		}
	}
	if filter != nil {
		ctx, cancel := context.WithTimeout(ctx, silence)
		defer cancel()
		if err := c.listen(ctx, c.ctx, filter, c.missedChanges); err != nil {
			c.instance.output.note("changes to its lists will go unnoticed: " + err.Error())
		}
	}
}

// missedChanges has the lists read again after a time in which no notice could arrive.
func (c *client) missedChanges() { c.instance.notice(c.run, wire.Notification(wire.ToolsChanged, nil)) }

// listen holds a subscription open until lease is done, and calls reopened, if
// it is not nil, after each break. It returns once the server has acknowledged.
func (c *client) listen(ctx, lease context.Context, filter rawjson.Object, reopened func()) error {
	open := func(ctx context.Context) (*exchange, error) {
		x, err := c.beginOwn(ctx, wire.Listen, rawjson.Object{}.With("notifications", filter.Value()), true)
		if err != nil {
			return nil, err
		}
		m, err := c.next(ctx, x)
		if err == nil && m.Method == "" {
			_, err = m.Outcome()
			return nil, err
		}
		return x, err
	}
	x, err := open(ctx)
	if x == nil || err != nil {
		return err
	}
	c.spawn(func() {
		for pause := relisten; ; pause = min(2*pause, lastBackoff) {
			if x != nil && err == nil {
				_, _ = c.outcome(lease, x) // however it ends, it is opened again
				pause = relisten
			}
			if lease.Err() != nil || !sleep(c.ctx, pause) || lease.Err() != nil {
				return
			}
			if x, err = open(lease); x != nil && err == nil && reopened != nil {
				reopened()
			}
		}
	})
	return nil
}
