package upstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/oauth"
)

const (
	// defaultIdle is how long a server stays up once every client that used it has left.
	defaultIdle = 5 * time.Minute
	// A run that lasts this long, or answers a call, did not fail.
	healthyAfter = 10 * time.Second
	// Back-off doubles between these. A call sits out a wait of up to a second.
	firstBackoff, lastBackoff, patientBackoff = 125 * time.Millisecond, 30 * time.Second, time.Second
)

// A connection is a started server.
type connection interface {
	call.Handler
	// list reads all that the server offers.
	list(ctx context.Context) (*Listing, error)
	// watch asks for updates of a resource until lease is done.
	watch(ctx, lease context.Context, uri string) error
	// ended is closed when the connection takes no more requests.
	ended() <-chan struct{}
	close()
}

// An instance is a server as one user has it.
type instance struct {
	server *Server
	user   string
	output output
	login  *oauth.Login // nil if the server can have none

	// called says that the running server has been sent a call.
	called atomic.Bool
	// listing is set once a team member's instance has started.
	listing   atomic.Pointer[Listing]
	listingMu sync.Mutex // held from reading a listing until it is published

	mu       sync.Mutex
	run      *run // nil if stopped
	holders  map[*call.Session]func() bool
	watches  map[string]*watch
	lastUsed time.Time
	failures int
	retryAt  time.Time
	startErr error
}

func newInstance(s *Server, user string) *instance {
	in := &instance{server: s, user: user, holders: map[*call.Session]func() bool{}, watches: map[string]*watch{}}
	in.output.instance, in.login = in, s.opts.Logins.Login(s.cfg, user)
	return in
}

// use calls f with the running server, which stays up while session lasts.
func (in *instance) use(ctx context.Context, session *call.Session, f func(*run) error) error {
	r, newcomer, err := in.acquire(session)
	if err != nil {
		return err
	}
	defer in.release(r)
	select {
	case <-r.ready:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if r.err != nil {
		return r.err
	}
	if c, ok := r.conn.(*client); ok && newcomer && session.Ask != nil {
		c.rootsChanged(ctx)
	}
	return f(r)
}

// acquire reports as a newcomer a session that joins a server which was already running.
func (in *instance) acquire(session *call.Session) (r *run, newcomer bool, err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.server.ctx.Err() != nil {
		return nil, false, call.Errorf(call.Unreachable, "server %q has been shut down. Try the call again.", in.server.cfg.Name)
	}
	if in.run != nil && in.run.over() {
		in.detach(in.run)
	}
	if session != nil && in.holders[session] == nil {
		in.holders[session], newcomer = session.OnEnd(func() { in.letGo(session) }), in.run != nil
	}
	if in.run == nil {
		wait := time.Until(in.retryAt)
		if wait > 0 && in.login.Mended() {
			wait = 0
		}
		if wait > patientBackoff {
			cause := cmp.Or(in.startErr, fmt.Errorf("server %q keeps crashing.%s", in.server.cfg.Name, in.output.lastWords()))
			return nil, false, call.Errorf(call.Unreachable, "%w\nIt can be started again in %s.", cause, wait.Round(time.Second))
		}
		r := &run{ready: make(chan struct{}), done: make(chan struct{}), wake: make(chan struct{}, 1)}
		if err := in.server.opts.Places.take(in, r); err != nil {
			return nil, false, err
		}
		in.run = r
		in.server.running.Go(func() { in.supervise(r, wait) })
	}
	in.run.busy++
	in.run.users.Add(1)
	return in.run, newcomer, nil
}

func (in *instance) release(r *run) {
	in.mu.Lock()
	defer in.mu.Unlock()
	r.busy--
	r.users.Done()
	in.lastUsed = time.Now()
}

func (in *instance) letGo(session *call.Session) {
	in.mu.Lock()
	defer in.mu.Unlock()
	delete(in.holders, session)
	in.lastUsed = time.Now()
}

// seal follows the end of the server's context. Once it returns, no run can start.
func (in *instance) seal() {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, stop := range in.holders {
		stop()
	}
}

// detach sends later calls to a new run. in.mu must be held.
func (in *instance) detach(r *run) {
	if in.run != r {
		return
	}
	in.run = nil
	r.poke()
	if !r.over() || r.answered.Load() {
		in.failures = 0
	} else if in.failures++; in.failures > 1 {
		in.retryAt = time.Now().Add(min(firstBackoff<<min(in.failures-2, 16), lastBackoff))
	}
}

func (in *instance) refresh(ctx context.Context) error {
	program := stamp(in.server.cfg, isProgram)
	in.mu.Lock()
	if r := in.run; r != nil && closed(r.ready) && r.program != program {
		in.detach(r)
	}
	listed := in.run == nil || !closed(in.run.ready) || in.run.over() // a start lists
	in.mu.Unlock()
	err := in.use(ctx, nil, func(r *run) error {
		if listed {
			return nil
		}
		return in.relist(ctx, r.conn, 0)
	})
	if errors.Is(err, errNotSent) {
		err = in.use(ctx, nil, func(*run) error { return nil })
	}
	return in.server.explain(ctx, err)
}

func (in *instance) status() Status {
	in.mu.Lock()
	status := Status{Err: in.startErr}
	if r := in.run; r != nil && closed(r.ready) && !r.over() {
		status.Running, status.StartTime = true, r.took
		if c, ok := r.conn.(*client); ok {
			if child, ok := c.transport.(*child); ok {
				status.PID = child.process.PID()
			}
		}
	}
	in.mu.Unlock()
	status.Stderr, status.Stray = in.output.tails()
	return status
}
