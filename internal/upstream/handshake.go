package upstream

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/oauth"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/wire"
)

// silence is how long server/discover may go unanswered before initialize is tried beside it.
const silence = 1500 * time.Millisecond

// sessionCapabilities are declared to a server with sessions. It serves many
// clients, so it is promised what any of them may have.
const sessionCapabilities = `{"roots":{"listChanged":true},"sampling":{"tools":{}},"elicitation":{"form":{},"url":{}}}`

// An approach is one way of opening a connection.
type approach struct{ transport, revision string }

// approaches lists the ways to try, with the one that worked last time first.
func (in *instance) approaches() []approach {
	cfg := in.server.cfg
	older := wire.LastWithSessions
	if wire.HasSessions(cfg.Protocol) {
		older = cfg.Protocol
	}
	all := []approach{{"stdio", wire.Stateless}, {"stdio", older}}
	if cfg.URL != "" {
		all = []approach{{"http", wire.Stateless}, {"http", older}, {"sse", older}}
	}
	all = slices.DeleteFunc(all, func(a approach) bool { return cfg.Protocol != "" && a.revision != cfg.Protocol })
	if known := in.server.Listing(in.user); known != nil && !known.Stale {
		if i := slices.IndexFunc(all, func(a approach) bool {
			return a.transport == known.Transport && wire.HasSessions(a.revision) == wire.HasSessions(known.Revision)
		}); i > 0 {
			all[0], all[i] = all[i], all[0]
		}
	}
	return all
}

func (in *instance) connect(ctx context.Context, r *run) (connection, Step, error) {
	if build := in.server.opts.Builtin; build != nil {
		server, err := build(ctx)
		if err != nil {
			return nil, StepConfig, err
		}
		b := &builtin{server: server, sessions: map[*call.Session]*builtinSession{}}
		in.server.inProcess.Store(b)
		return b, "", nil
	}
	var c *client
	var failure error
	for _, a := range in.approaches() {
		// A child that has refused one handshake and lives is offered the next.
		if c != nil && (a.transport != "stdio" || closed(c.retired)) {
			c.close()
			c = nil
			in.output.reset()
		}
		if c == nil {
			c = newClient(in, r)
			if err := c.dial(a.transport); err != nil {
				c.cancel(err)
				return nil, StepLaunch, err
			}
		}
		err := c.greet(ctx, a.revision)
		if err == nil {
			c.hello.Transport = a.transport
			c.followLists(ctx)
			return c, "", nil
		}
		if errors.Is(err, errNotSent) && a.transport == "stdio" {
			select { // it has died, and how says more
			case <-c.ctx.Done():
				err = context.Cause(c.ctx)
			case <-ctx.Done():
			}
		}
		// What the last resort says about a wrong URL helps less than what the usual way did.
		if failure == nil || !is[*VersionError](failure) && a.transport != "sse" {
			failure = err
		}
		if ctx.Err() != nil || hopeless(err) {
			break
		}
	}
	c.close()
	return nil, StepHandshake, failure
}

// hopeless reports a failure that another revision or transport would meet too.
func hopeless(err error) bool {
	if status, ok := errors.AsType[*StatusError](err); ok {
		return slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests}, status.Code)
	}
	return is[*unreachedError](err) || is[*oauth.Error](err)
}

func (c *client) dial(transport string) (err error) {
	switch transport {
	case "stdio":
		err = startChild(c)
	case "http":
		c.transport = &streamable{endpoint: newEndpoint(c)}
	default:
		c.transport = &eventSource{endpoint: newEndpoint(c)}
	}
	return err
}

func (c *client) greet(ctx context.Context, revision string) error {
	if wire.HasSessions(revision) {
		return c.initialize(ctx, revision)
	}
	err := c.discover(ctx)
	if version, ok := errors.AsType[*VersionError](err); ok && slices.Contains(version.Offered, wire.Stateless) {
		err = c.discover(ctx) // it refused the revision that it then offered
	}
	return err
}

func (c *client) discover(ctx context.Context) error {
	x, err := c.beginOwn(ctx, wire.Discover, nil, true)
	if err != nil {
		return err
	}
	// Silence is an old server that ignores what it does not know, or any server
	// that is slow to start. So the question stays open while initialize is tried.
	if cfg := c.instance.server.cfg; cfg.Protocol == "" && cfg.URL == "" && c.silent(ctx, x, min(silence, cfg.StartupTimeout()/3)) {
		if err := c.initialize(ctx, wire.LastWithSessions); wire.Code(err) == 0 && !is[*VersionError](err) {
			c.forget(x)
			return err
		}
	}
	result, err := c.outcome(ctx, x)
	if err != nil {
		return versionRefusal(err)
	}
	var offered []string
	if err := rawjson.Decode(result.Get("supportedVersions"), &offered); err != nil {
		return errors.New("its answer to server/discover names no revisions")
	}
	if !slices.Contains(offered, wire.Stateless) {
		return &VersionError{offered}
	}
	c.introduce(wire.Stateless, result, result.Object("_meta").Object(wire.MetaServer))
	return nil
}

// silent reports whether nothing happens to x for d.
func (c *client) silent(ctx context.Context, x *exchange, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-x.wake:
		c.mu.Lock()
		x.push(nil, x.err) // the next reader must wake too
		c.mu.Unlock()
	case <-c.ctx.Done():
	case <-ctx.Done():
	}
	return false
}

func (c *client) initialize(ctx context.Context, revision string) error {
	result, err := c.request(ctx, wire.Initialize, rawjson.Object{}.WithText("protocolVersion", revision).
		With("capabilities", rawjson.Value(sessionCapabilities)).
		With("clientInfo", wire.Implementation(c.instance.server.opts.Version)))
	if err != nil {
		return versionRefusal(err)
	}
	agreed := result.Text("protocolVersion")
	if !wire.HasSessions(agreed) {
		return &VersionError{[]string{cmp.Or(agreed, "(none given)")}}
	}
	c.introduce(agreed, result, result.Object("serverInfo"))
	if remote, ok := c.transport.(*streamable); ok {
		remote.revision.Store(&agreed)
	}
	return c.transport.send(ctx, wire.Notification(wire.Initialized, nil), nil)
}

func (c *client) introduce(revision string, result, info rawjson.Object) {
	c.hello = Listing{Revision: revision, Info: info, Capabilities: result.Object("capabilities"), Instructions: result.Text("instructions")}
}

// versionRefusal turns a server's refusal of a revision into a [*VersionError].
func versionRefusal(err error) error {
	var offered []string
	if rpcErr, ok := errors.AsType[*wire.Error](err); ok && rawjson.Decode(rawjson.AsObject(rpcErr.Data).Get("supported"), &offered) == nil {
		return &VersionError{offered}
	}
	return err
}
