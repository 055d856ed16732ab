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
	"github.com/patchbay/patchbay/internal/wire"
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

// A run is one start of an instance, owned by its supervise goroutine.
type run struct {
	ready chan struct{}
	// done is closed when the run's process is gone. after is that of a run whose place it takes, or nil.
	done  chan struct{}
	after <-chan struct{}
	// These are set before ready is closed.
	conn    connection
	err     error
	took    time.Duration
	program string // the stamp of the server's code when it started

	busy      int // guarded by instance.mu
	users     sync.WaitGroup
	answered  atomic.Bool
	announced atomic.Uint32 // the Lists that the server says have changed
	wake      chan struct{}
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

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func (r *run) over() bool { return closed(r.ready) && (r.err != nil || closed(r.conn.ended())) }

func (r *run) poke() {
	select {
	case r.wake <- struct{}{}:
	default:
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

func (in *instance) supervise(r *run, delay time.Duration) {
	ctx := in.server.ctx
	if r.after != nil {
		<-r.after
	}
	sleep(ctx, delay)
	start := time.Now()
	r.program = stamp(in.server.cfg, isProgram)
	r.conn, r.err = in.start(r)
	r.took = time.Since(start)
	in.mu.Lock()
	close(r.ready)
	if in.startErr = r.err; r.err != nil {
		in.detach(r)
	}
	in.mu.Unlock()
	if r.err == nil {
		in.rewatch(r)
		in.tend(r)
		if time.Since(start) > healthyAfter {
			r.answered.Store(true)
		}
		in.mu.Lock()
		in.detach(r)
		in.mu.Unlock()
		r.users.Wait()
		r.conn.close()
	}
	in.server.opts.Places.leave(in, r)
	close(r.done)
	in.restartIfWatched()
}

// start connects and lists, within the start-up timeout.
func (in *instance) start(r *run) (connection, error) {
	cfg := in.server.cfg
	if cfg.Err != nil {
		return nil, in.startError(StepConfig, cfg.Err)
	}
	ctx, cancel := context.WithTimeoutCause(in.server.ctx, cfg.StartupTimeout(), ErrStartTimeout)
	defer cancel()
	in.output.reset()
	in.called.Store(false)
	conn, step, err := in.connect(ctx, r)
	if err == nil {
		if step, err = StepList, in.relist(ctx, conn, 0); err == nil {
			return conn, nil
		}
		conn.close()
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return nil, in.startError(step, err)
}

// tend follows the server's lists until the run is to end.
func (in *instance) tend(r *run) {
	ctx := in.server.ctx
	limit := cmp.Or(in.server.cfg.IdleTimeout(), defaultIdle)
	idle := time.NewTimer(limit)
	defer idle.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-r.conn.ended():
			return
		case <-idle.C:
			idle.Reset(in.stopIfIdle(r, limit))
		case <-r.wake:
		}
		in.mu.Lock()
		current := in.run == r
		in.mu.Unlock()
		if !current {
			return
		}
		if lists := Lists(r.announced.Swap(0)); lists != 0 {
			if err := in.relist(ctx, r.conn, lists); err != nil && ctx.Err() == nil {
				in.output.note("its changed lists could not be read: " + err.Error())
			}
		}
	}
}

// idle reports whether r, which has started, has no work and can be stopped. in.mu must be held.
func (in *instance) idle(r *run) bool {
	c, stoppable := r.conn.(*client)
	return stoppable && r.busy == 0 && len(in.watches) == 0 && !c.hasParked()
}

// stopIfIdle returns when to look again.
func (in *instance) stopIfIdle(r *run, limit time.Duration) time.Duration {
	in.mu.Lock()
	defer in.mu.Unlock()
	mayHoldState := len(in.holders) > 0 && in.server.cfg.IdleTimeout() == 0
	if mayHoldState || !in.idle(r) {
		return limit
	}
	if left := limit - time.Since(in.lastUsed); left > 0 {
		return left
	}
	in.detach(r)
	return limit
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

// sessions returns the clients that may hear what the server says outside any
// call. That is nobody where users share it, since it could be about any of them.
func (in *instance) sessions() []*call.Session {
	in.mu.Lock()
	defer in.mu.Unlock()
	var all []*call.Session
	if !in.server.cfg.Shared {
		for session := range in.holders {
			all = append(all, session)
		}
	}
	return all
}

// notice takes a notification that belongs to no call.
func (in *instance) notice(r *run, m *wire.Message) {
	if lists := listsOf(m.Method); lists != 0 {
		r.announced.Or(uint32(lists))
		r.poke()
		return
	}
	switch m.Method {
	case wire.ResourceUpdated:
		in.updated(m)
		return
	case wire.Log:
		in.output.note(m.Params.Text("level") + ": " + logText(m))
	case wire.TaskStatus:
		m = wire.Notification(m.Method, in.server.exportTask(m.Params))
	}
	for _, session := range in.sessions() {
		if session.Notify != nil {
			session.Notify(m)
		}
	}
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

// sleep reports whether d passed before ctx was done.
func sleep(ctx context.Context, d time.Duration) bool {
	if d > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(d):
		}
	}
	return ctx.Err() == nil
}
