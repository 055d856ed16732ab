package gateway

import (
	"context"
	"sync"

	"github.com/patchbay/patchbay/internal/upstream"
)

type watcher struct {
	user   string
	notify func(upstream.Lists)
}

// Watch calls notify, which must not block, whenever lists change for user, until ctx is done.
func (g *Gateway) Watch(ctx context.Context, user string, notify func(upstream.Lists)) {
	w := &watcher{user, notify}
	g.watchMu.Lock()
	defer g.watchMu.Unlock()
	g.watchers[w] = true
	context.AfterFunc(ctx, func() {
		g.watchMu.Lock()
		defer g.watchMu.Unlock()
		delete(g.watchers, w)
	})
}

func (g *Gateway) changed(user string, lists upstream.Lists) {
	g.catalogs.Store(new(sync.Map))
	g.watchMu.Lock()
	defer g.watchMu.Unlock()
	for w := range g.watchers {
		if lists != 0 && (user == "" || user == w.user) {
			w.notify(lists)
		}
	}
}
