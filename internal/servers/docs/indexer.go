package docs

import (
	"context"
	"errors"
	"sync"
	"time"
)

const progressInterval = 250 * time.Millisecond

// An indexer runs one update at a time. An update outlives the search that began
// it, so a host that gives up waiting loses no work.
type indexer struct {
	update func(context.Context, *pass) error

	mu     sync.Mutex
	latest *pass
	closed bool
}

// A pass is one run of the update.
type pass struct {
	stop context.CancelFunc
	done chan struct{}
	err  error // set before done is closed

	mu     sync.Mutex
	status status
}

// A status is what a pass has done and learned.
type status struct {
	steps     int    // documents read and passages embedded
	activity  string // as in "read 10 of 200 documents"
	documents int
	unread    []string // one sentence for each file or folder
	embedErr  error
	complete  bool
}

func (p *pass) change(edit func(*status)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	edit(&p.status)
}

func (p *pass) current() status {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.status
}

func (p *pass) running() bool {
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// catchUp returns when the index holds every change made before the call or,
// with a status that is not complete, when ctx ends.
func (x *indexer) catchUp(ctx context.Context, progress func(steps int, activity string)) (status, error) {
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	p, fresh := x.join()
	for earlier, reported := 0, 0; p != nil; {
		select {
		case <-ctx.Done():
			return p.current(), nil
		case <-ticker.C:
			if s := p.current(); earlier+s.steps > reported {
				reported = earlier + s.steps
				progress(reported, s.activity)
			}
		case <-p.done:
			s := p.current()
			if s.complete = true; fresh {
				return s, p.err
			}
			// That pass may have listed the folders before the caller's last edit.
			earlier, fresh = s.steps, true
			p, _ = x.join()
		}
	}
	return status{}, errors.New("the server is closed")
}

// join returns the running pass, and begins one if there is none. After close it returns nil.
func (x *indexer) join() (p *pass, began bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.closed {
		return nil, false
	}
	if x.latest != nil && x.latest.running() {
		return x.latest, false
	}
	ctx, stop := context.WithCancel(context.Background())
	p = &pass{stop: stop, done: make(chan struct{}), status: status{activity: "listing documents"}}
	x.latest = p
	go func() {
		defer close(p.done)
		defer stop()
		p.err = x.update(ctx, p)
	}()
	return p, true
}

func (x *indexer) close() error {
	x.mu.Lock()
	p := x.latest
	x.closed = true
	x.mu.Unlock()
	if p != nil {
		p.stop()
		<-p.done
	}
	return nil
}
