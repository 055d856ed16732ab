package gateway

import (
	"strings"
	"sync"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/catalog"
	"github.com/patchbay/patchbay/internal/finder"
)

type view struct {
	state                      *state
	user, groups, server, only string
}

// A shelf is a catalog, and the finder of its Served tools, which is built at the first search.
type shelf struct {
	*catalog.Catalog
	finder func() *finder.Finder
}

func (s *state) catalog(caller *call.Caller) *catalog.Catalog { return s.shelf(caller).Catalog }

func (s *state) shelf(caller *call.Caller) *shelf {
	// The cache is taken before the listings are read, so that a catalog which misses a change is dropped with it.
	cache, key := s.gateway.catalogs.Load(), view{s, caller.User, strings.Join(caller.Groups, "\x00"), caller.Server, strings.Join(caller.Only, "\x00")}
	if c, ok := cache.Load(key); ok {
		return c.(*shelf)
	}
	sources := []catalog.Source{s.ownSource(caller)}
	for _, name := range s.names {
		server, table := s.serverFor(name, caller.User)
		sources = append(sources, catalog.Source{
			Config: table, Listing: server.Listing(caller.User), Upstream: server.Server, SelfPaged: server.SelfPaged,
			PageChars: s.pageChars(table), Strict: s.strict(table),
		})
	}
	who := caller.Identity
	c := catalog.New(sources, catalog.View{
		Server: caller.Server, Only: caller.Only,
		Hidden: func(subject call.Subject, name string) bool { return s.policy.Hides(who, subject, name) },
	})
	made := &shelf{c, sync.OnceValue(func() *finder.Finder { return finder.New(catalog.Definitions(c.Served), s.vectors) })}
	cache.Store(key, made)
	return made
}
