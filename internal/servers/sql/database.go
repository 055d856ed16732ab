package sql

import (
	"context"
	"fmt"
	"sync"
	"time"
)

const (
	maxSessions    = 8
	connectTimeout = 10 * time.Second
	cleanupTimeout = 5 * time.Second
)

// A database lends sessions to calls.
type database struct {
	dialect
	slots chan struct{} // holds a token for each session in use

	mu     sync.Mutex
	idle   []session
	closed bool
}

func (db *database) run(ctx context.Context, st statement, out sink) (changed int64, err error) {
	select {
	case db.slots <- struct{}{}:
		defer func() { <-db.slots }()
	case <-ctx.Done():
		return 0, stopped(ctx)
	}
	s, err := db.take(ctx, st.mode)
	if err != nil {
		return 0, err
	}
	reusable := false
	defer func() {
		if !reusable || !db.keep(s) {
			s.close()
		}
	}()
	changed, err = s.run(ctx, st, out)
	if err != nil && ctx.Err() != nil {
		return 0, stopped(ctx)
	}
	reusable = st.mode != writing && s.reset(ctx)
	return changed, err
}

func stopped(ctx context.Context) error {
	return fmt.Errorf("The statement was stopped: %w. Make it do less, or raise tool_timeout_sec.", ctx.Err())
}

func (db *database) take(ctx context.Context, m mode) (session, error) {
	for m != writing {
		s := db.popIdle()
		if s == nil {
			break
		}
		if s.alive(ctx) {
			return s, nil
		}
		s.close()
	}
	return db.connect(ctx, m)
}

func (db *database) popIdle() session {
	db.mu.Lock()
	defer db.mu.Unlock()
	last := len(db.idle) - 1
	if last < 0 {
		return nil
	}
	s := db.idle[last]
	db.idle = db.idle[:last]
	return s
}

func (db *database) keep(s session) bool {
	db.mu.Lock()
	defer db.mu.Unlock()
	if !db.closed {
		db.idle = append(db.idle, s)
	}
	return !db.closed
}

// close ends the idle sessions. One in use ends with its call.
func (db *database) close() error {
	db.mu.Lock()
	defer db.mu.Unlock()
	for _, s := range db.idle {
		s.close()
	}
	db.idle, db.closed = nil, true
	return nil
}

// cleanupContext bounds work that must be done even though its call has ended.
func cleanupContext() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), cleanupTimeout)
}
