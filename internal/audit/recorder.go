package audit

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/store"
)

const (
	// linger is how long records are gathered before they are written together.
	linger = 100 * time.Millisecond
	// With maxQueued entries unwritten, calls wait and servers' output is dropped.
	maxQueued = 20_000
	keptLines = 100_000
	// Old records are deleted at a process's first write, and again after this many.
	pruneEvery = 10_000
	rowsAtOnce = 50
)

// A Recorder writes records in groups, behind the calls. It is safe for concurrent use.
type Recorder struct {
	store *store.Store
	keep  func() config.Record
	// observer is told of each call as it ends.
	observer atomic.Pointer[func(*Record)]

	mu     sync.Mutex
	room   *sync.Cond
	queue  []entry
	closed bool

	arrived, urgent chan struct{}
	done            chan struct{}
}

// An entry is a call or a line. If committed is not nil, it is told when the entry is stored.
type entry struct {
	call      *Record
	line      *Line
	committed chan error
}

// NewRecorder returns a recorder that keeps as much as keep says. The caller must close it.
func NewRecorder(s *store.Store, keep func() config.Record) *Recorder {
	rec := &Recorder{store: s, keep: keep, arrived: make(chan struct{}, 1), urgent: make(chan struct{}, 1), done: make(chan struct{})}
	rec.room = sync.NewCond(&rec.mu)
	go rec.run()
	return rec
}

// Observe has f called with the record of each call as it ends. f must be quick, and must not keep the record.
func (rec *Recorder) Observe(f func(*Record)) { rec.observer.Store(&f) }

// Print records a line that a server printed.
func (rec *Recorder) Print(user, server, line string) {
	rec.add(entry{line: &Line{Time: time.Now(), User: user, Server: server, Text: storable(line, 4*maxTextBytes)}})
}

func (rec *Recorder) add(e entry) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	for e.call != nil && len(rec.queue) >= maxQueued && !rec.closed {
		rec.room.Wait()
	}
	if rec.closed || len(rec.queue) >= maxQueued {
		if e.committed != nil {
			e.committed <- errors.New("Patchbay is shutting down")
		}
		return
	}
	if rec.queue = append(rec.queue, e); len(rec.queue) == 1 {
		signal(rec.arrived)
	}
	if e.committed != nil || len(rec.queue) == maxQueued/4 {
		signal(rec.urgent)
	}
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Close writes what is left.
func (rec *Recorder) Close() {
	rec.mu.Lock()
	rec.closed = true
	rec.room.Broadcast()
	signal(rec.arrived)
	signal(rec.urgent)
	rec.mu.Unlock()
	<-rec.done
}

func (rec *Recorder) run() {
	defer close(rec.done)
	var batch []entry
	failing, unpruned := false, pruneEvery
	for closed := false; !closed; {
		<-rec.arrived
		select {
		case <-rec.urgent:
		case <-time.After(linger):
		}
		clear(batch)
		rec.mu.Lock()
		batch, rec.queue, closed = rec.queue, batch[:0], rec.closed
		rec.room.Broadcast()
		rec.mu.Unlock()
		if len(batch) == 0 {
			continue
		}
		ctx := context.Background()
		// In turn, so that ids grow in the order of commits, on which a Tail relies.
		err := rec.store.InTurn(ctx, func(ctx context.Context) error { return rec.write(ctx, batch) })
		for _, e := range batch {
			if e.committed != nil {
				e.committed <- err
			}
		}
		if unpruned += len(batch); err == nil && unpruned >= pruneEvery {
			err, unpruned = rec.prune(ctx), 0
		}
		if err != nil && !failing {
			slog.Warn(fmt.Sprintf("calls are not being recorded: %v", err))
		}
		failing = err != nil
	}
}
