package gateway

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/catalog"
	"github.com/patchbay/patchbay/internal/upstream"
)

const (
	// defaultPatience is how long a list waits for servers that are not cached.
	defaultPatience = 3 * time.Second
	// relistAfter is how long a server that could not be listed is left alone, unless it is called.
	relistAfter = 30 * time.Second
)

// A listingAttempt is the start of a server for the sake of its listing.
type listingAttempt struct {
	began time.Time
	done  chan struct{}
}

// Catalog returns what caller may see. Servers that are not cached are listed in
// parallel. It waits for each until the caller's patience, counted from that
// server's start, runs out. One that is later is announced to [Gateway.Watch].
func (g *Gateway) Catalog(ctx context.Context, caller *call.Caller) *catalog.Catalog {
	return g.state().listed(ctx, caller).Catalog
}

func (s *state) listed(ctx context.Context, caller *call.Caller) *shelf {
	s.awaitListings(ctx, caller, cmp.Or(caller.Patience, defaultPatience))
	return s.shelf(caller)
}

// Known is [Gateway.Catalog] without starting or waiting for anything.
func (g *Gateway) Known(caller *call.Caller) *catalog.Catalog { return g.state().catalog(caller) }

// Offers reports whether the one server that caller is limited to exists, and is in its reach.
func (g *Gateway) Offers(caller *call.Caller) bool {
	return slices.Contains(g.state().inView(caller), caller.Server)
}

// Servers returns the names of the enabled servers, sorted.
func (g *Gateway) Servers() []string { return slices.Clone(g.state().names) }

// inView returns the names of the servers that caller reaches.
func (s *state) inView(caller *call.Caller) []string {
	v := catalog.View{Server: caller.Server, Only: caller.Only}
	return slices.DeleteFunc(slices.Clone(s.names), func(name string) bool { return !v.Reaches(name) })
}

func (s *state) awaitListings(ctx context.Context, caller *call.Caller, patience time.Duration) {
	var attempts []*listingAttempt
	for _, name := range s.inView(caller) {
		server, _ := s.serverFor(name, caller.User)
		if listing := server.Listing(caller.User); listing == nil || listing.Stale {
			attempts = append(attempts, s.gateway.list(server, server.Lister(caller.User)))
		}
	}
	for _, attempt := range attempts {
		select {
		case <-attempt.done:
		case <-time.After(time.Until(attempt.began.Add(patience))):
		case <-ctx.Done():
		}
	}
}

func (g *Gateway) list(server *server, user string) *listingAttempt {
	attempt := &listingAttempt{began: time.Now(), done: make(chan struct{})}
	if earlier, ok := server.attempts.LoadOrStore(user, attempt); ok {
		return earlier.(*listingAttempt)
	}
	if !g.spawn(func() {
		err := server.Refresh(g.ctx, user)
		if err != nil && g.ctx.Err() == nil {
			slog.Warn(err.Error())
		}
		close(attempt.done)
		if err != nil {
			select {
			case <-time.After(relistAfter):
			case <-g.ctx.Done():
			}
		}
		server.attempts.Delete(user)
	}) {
		close(attempt.done)
	}
	return attempt
}

// Refresh lists the named servers anew, or all that caller reaches, in parallel.
// It starts those that do not run, and returns the error of each that failed.
func (g *Gateway) Refresh(ctx context.Context, caller *call.Caller, names ...string) map[string]error {
	s := g.state()
	if len(names) == 0 {
		names = s.inView(caller)
	}
	return s.refresh(ctx, caller, names)
}

func (s *state) refresh(ctx context.Context, caller *call.Caller, names []string) map[string]error {
	var mu sync.Mutex
	var refreshing sync.WaitGroup
	failed := map[string]error{}
	for _, name := range names {
		refreshing.Go(func() {
			err := call.Errorf(call.NotFound, "there is no enabled server %q in %s.", name, s.cfg.File)
			if server, _ := s.serverFor(name, caller.User); server != nil {
				err = server.Refresh(ctx, caller.User)
			}
			if err != nil {
				mu.Lock()
				defer mu.Unlock()
				failed[name] = err
			}
		})
	}
	refreshing.Wait()
	return failed
}

// Status reports on one server as caller has it, without starting it.
func (g *Gateway) Status(caller *call.Caller, name string) (upstream.Status, bool) {
	if server, _ := g.state().serverFor(name, caller.User); server != nil {
		return server.Status(caller.User), true
	}
	return upstream.Status{}, false
}

// RootsChanged tells the servers that caller has used that its roots have changed.
func (g *Gateway) RootsChanged(caller *call.Caller) {
	s := g.state()
	for _, name := range s.names {
		server, _ := s.serverFor(name, caller.User)
		server.RootsChanged(caller)
	}
}
