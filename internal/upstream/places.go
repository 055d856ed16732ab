package upstream

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/patchbay/patchbay/internal/wire"
)

// Places cap the child processes of all the servers that share them. Each running instance has one.
type Places struct {
	mu    sync.Mutex
	limit int
	taken map[*instance]*run
}

// SetLimit sets the number of places. 0 is no limit. It stops no process.
func (p *Places) SetLimit(n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.limit = n
}

// Taken returns how many child processes are running.
func (p *Places) Taken() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.taken)
}

// take gives r a place, and needs in.mu held. If another run has to end first, that becomes r.after.
func (p *Places) take(in *instance, r *run) error {
	if p == nil || in.server.cfg.Command == "" {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.limit > 0 && len(p.taken) >= p.limit && p.taken[in] == nil {
		if r.after = p.evict(); r.after == nil {
			return wire.Errorf(wire.CodeBusy, "server %q was not started: %d child servers are in use, which is the limit. Try again later. "+
				"Whoever runs Patchbay can raise `max_processes`, or give servers an `idle_timeout_sec`.", in.server.cfg.Name, len(p.taken))
		}
	}
	if p.taken == nil {
		p.taken = map[*instance]*run{}
	}
	p.taken[in] = r
	return nil
}

// evict stops the process that has been unused for longest among those whose clients have all left.
func (p *Places) evict() (stopped <-chan struct{}) {
	since := map[*instance]time.Time{}
	for in, r := range p.taken {
		in.ifAbandoned(r, func() { since[in] = in.lastUsed })
	}
	for _, in := range slices.SortedFunc(maps.Keys(since), func(a, b *instance) int { return since[a].Compare(since[b]) }) {
		if r := p.taken[in]; in.ifAbandoned(r, func() { in.detach(r) }) {
			delete(p.taken, in)
			return r.done
		}
	}
	return nil
}

// ifAbandoned calls f, with in.mu held, if nobody needs r. It does not wait for
// the lock, whose holder may be waiting for a place.
func (in *instance) ifAbandoned(r *run, f func()) bool {
	if !in.mu.TryLock() {
		return false
	}
	defer in.mu.Unlock()
	if !closed(r.ready) || len(in.holders) > 0 || !in.idle(r) {
		return false
	}
	f()
	return true
}

func (p *Places) leave(in *instance, r *run) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.taken[in] == r {
		delete(p.taken, in)
	}
}
