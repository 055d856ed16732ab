package sql

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

const (
	maxSessions    = 8
	connectTimeout = 10 * time.Second
	cleanupTimeout = 5 * time.Second

	// maxSessionAge bounds how long an unused server holds connections or a file,
	// and how long a check of the account's privileges is trusted.
	maxSessionAge = 2 * time.Minute
)

// A pool lends sessions to calls.
type pool struct {
	connect func(context.Context, mode) (session, error)
	slots   chan struct{} // holds a token for each session that is in use or being opened

	life    context.Context // ends when the pool closes
	end     context.CancelFunc
	opening sync.WaitGroup

	mu     sync.Mutex
	idle   []session
	era    int         // a session that was taken in an earlier one is not kept
	expiry *time.Timer // ends the era
	spent  int         // how many readers could not be reused
}

func newPool(connect func(context.Context, mode) (session, error)) *pool {
	p := &pool{connect: connect, slots: make(chan struct{}, maxSessions)}
	p.life, p.end = context.WithCancel(context.Background())
	return p
}

// run runs st on an idle session, or on a new one.
func (p *pool) run(ctx context.Context, st statement, out sink) (changed int64, err error) {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return 0, stopped(ctx, reading)
	}
	s, era := p.take(st.mode)
	if s != nil {
		if changed, err = p.use(ctx, s, era, st, out); !errors.Is(err, errStale) {
			return changed, err
		}
	}
	if s, err = p.connect(ctx, st.mode); err != nil {
		return 0, err
	}
	return p.use(ctx, s, era, st, out)
}

// use runs st, and then keeps or closes s.
func (p *pool) use(ctx context.Context, s session, era int, st statement, out sink) (changed int64, err error) {
	kept := false
	defer func() {
		if !kept {
			s.close()
		}
	}()
	changed, err = s.run(ctx, st, out)
	switch {
	case err != nil && ctx.Err() != nil:
		return 0, stopped(ctx, st.mode)
	case st.mode == writing || errors.Is(err, errStale):
	case s.reset(ctx):
		kept = p.keep(s, era)
	default:
		p.openSpare()
	}
	return changed, err
}

func stopped(ctx context.Context, m mode) error {
	err := fmt.Errorf("The statement was stopped: %w. Make it do less, or raise tool_timeout_sec.", ctx.Err())
	if m == writing {
		return fmt.Errorf("%w It was rolled back, unless it was just committing: look before you run it again.", err)
	}
	return err
}

// take returns an idle session that can serve m, or nil.
func (p *pool) take(m mode) (s session, era int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 && m != writing {
		s, p.idle = p.idle[last], p.idle[:last]
	}
	return s, p.era
}

func (p *pool) keep(s session, era int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if era != p.era || p.life.Err() != nil {
		return false
	}
	if p.expiry == nil {
		p.expiry = time.AfterFunc(maxSessionAge, p.expire)
	}
	p.idle = append(p.idle, s)
	return true
}

// openSpare replaces a reader in the background, so that the next call need not
// wait to connect. The first is not replaced, since a command makes only one call.
func (p *pool) openSpare() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.spent++; p.spent == 1 || p.life.Err() != nil {
		return
	}
	select {
	case p.slots <- struct{}{}:
	default:
		return
	}
	era := p.era
	p.opening.Go(func() {
		defer func() { <-p.slots }()
		if s, err := p.connect(p.life, reading); err == nil && !p.keep(s, era) {
			s.close()
		}
	})
}

// expire closes the idle sessions. One in use closes with its call.
func (p *pool) expire() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.expiry != nil {
		p.expiry.Stop()
	}
	for _, s := range p.idle {
		s.close()
	}
	p.idle, p.expiry = nil, nil
	p.era++
}

func (p *pool) close() error {
	p.end()
	p.expire()
	p.opening.Wait()
	return nil
}

// cleanupContext bounds work that must be done even though its call has ended.
func cleanupContext() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), cleanupTimeout)
}
