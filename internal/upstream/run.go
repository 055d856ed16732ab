package upstream

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"
)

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

func (r *run) over() bool { return closed(r.ready) && (r.err != nil || closed(r.conn.ended())) }

func (r *run) poke() {
	select {
	case r.wake <- struct{}{}:
	default:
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

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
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
