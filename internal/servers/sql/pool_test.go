package sql

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// A countedSession counts the sessions that are open.
type countedSession struct {
	open     *atomic.Int32
	reusable bool
}

func (s countedSession) run(context.Context, statement, sink) (int64, error) {
	time.Sleep(time.Second)
	return 0, nil
}

func (s countedSession) reset(context.Context) bool { return s.reusable }

func (s countedSession) close() { s.open.Add(-1) }

func TestPoolHoldsFewSessionsAndNotForLong(t *testing.T) {
	for reusable, wantIdle := range map[bool][]int32{true: {1, 1, 1}, false: {0, 1, 1}} {
		synctest.Test(t, func(t *testing.T) {
			var open atomic.Int32
			p := newPool(func(context.Context, mode) (session, error) {
				open.Add(1)
				return countedSession{&open, reusable}, nil
			})
			call := func() { _, _ = p.run(t.Context(), statement{mode: reading}, nil) }
			wantOpen := func(when string, want int32) {
				t.Helper()
				if synctest.Wait(); open.Load() != want {
					t.Errorf("reusable %t: %d sessions are open %s, want %d", reusable, open.Load(), when, want)
				}
			}
			for _, want := range wantIdle {
				call()
				wantOpen("after a call", want)
			}
			for range 3 * maxSessions {
				go call()
			}
			wantOpen("under load", maxSessions)
			time.Sleep(2 * maxSessionAge)
			wantOpen("after a long pause", 0)
			call()
			_ = p.close()
			wantOpen("after close", 0)
		})
	}
}
