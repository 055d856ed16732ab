package gateway

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/patchbay/patchbay/internal/approval"
	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/embed"
	"github.com/patchbay/patchbay/internal/finder"
	"github.com/patchbay/patchbay/internal/policy"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/secret"
	"github.com/patchbay/patchbay/internal/upstream"
)

// A state is all that follows from one version of the config.
type state struct {
	gateway *Gateway
	cfg     *config.Config
	files   filesStamp
	// names are those of the enabled servers, sorted.
	names   []string
	servers map[string]*server
	policy  *policy.Policy
	desk    *approval.Desk
	// secrets are read once, so that no server is given one that the masker lacks.
	secrets func() map[string]string
	masker  func() *secret.Masker
	path    call.Handler
	// vectors is nil without an embeddings endpoint.
	vectors *finder.Vectors

	personalMu sync.Mutex
	personal   map[seat]personalServer
	retired    bool

	calls sync.WaitGroup
	// earlier is closed when no call runs under an earlier state.
	earlier chan struct{}
}

// A server outlives a state, as long as the config starts it in the same way.
type server struct {
	*upstream.Server
	identity string

	attempts sync.Map // the user who lists → *listingAttempt
}

func (g *Gateway) newState(cfg *config.Config, files filesStamp, old *state) *state {
	s := &state{gateway: g, cfg: cfg, files: files, servers: map[string]*server{}, policy: policy.New(cfg), earlier: make(chan struct{})}
	var before map[string]*server
	if old == nil {
		close(s.earlier)
	} else {
		before = old.servers
	}
	s.personal, s.secrets = map[seat]personalServer{}, sync.OnceValue(g.opts.Vault.All)
	g.places.SetLimit(cfg.MaxProcesses)
	s.masker = g.logins.Masker(func() []string { return slices.AppendSeq(cfg.Secrets(), maps.Values(s.secrets())) })
	s.desk = &approval.Desk{Store: g.store, Config: cfg, Mask: func(v rawjson.Value) rawjson.Value { return s.masker().JSON(v) }}
	for name, table := range cfg.Servers {
		if table.On() {
			s.servers[name] = s.reuse(before[name], table, "")
		}
	}
	if old != nil {
		s.inheritSeats(old)
		s.policy.Inherit(old.policy)
	}
	s.names = slices.Sorted(maps.Keys(s.servers))
	if cfg.Embeddings != nil {
		s.vectors = finder.NewVectors(embed.New(cfg.Embeddings), filepath.Join(g.opts.Home.Cache, "vectors"))
	}
	s.path = s.newPath()
	return s
}

// reuse returns old, which may be nil, if table starts it in the same way, and otherwise
// a new server. member is the one team member whom it is for, or "".
func (s *state) reuse(old *server, table *config.Server, member string) *server {
	identity := upstream.Identity(table)
	if old != nil && old.identity == identity {
		return old
	}
	return &server{Server: upstream.New(table, s.upstreamOptions(table, member)), identity: identity}
}

func (s *state) upstreamOptions(table *config.Server, member string) upstream.Options {
	g, born := s.gateway, s.masker
	opts := upstream.Options{
		Version: g.opts.Version,
		Private: s.private(),
		Logins:  g.logins,
		Places:  &g.places,
		Member:  member,
		// A server that is being retired may still print a secret that the config no longer has.
		Mask:    func(text string) string { return g.Masker().Text(born().Text(text)) },
		Log:     func(user, line string) { g.recorder.Print(user, table.Name, line) },
		Changed: g.changed,
	}
	if table.Builtin != "" {
		opts.Builtin = g.builtin(table, opts.Private)
	}
	if !listsForFree(table) {
		opts.CacheDir = filepath.Join(g.opts.Home.Cache, "servers")
		opts.Vet = func(ctx context.Context, listing *upstream.Listing) error { return g.vet(ctx, table.Name, listing) }
	}
	return opts
}

// vet masks a listing, and compares its tools with their pins.
func (g *Gateway) vet(ctx context.Context, server string, listing *upstream.Listing) (err error) {
	masker := g.Masker()
	listing.Info, listing.Instructions = masker.Object(listing.Info), masker.Text(listing.Instructions)
	for _, list := range []*[]rawjson.Object{&listing.Tools, &listing.Prompts, &listing.Resources, &listing.Templates} {
		*list = slices.Clone(*list)
		for i, definition := range *list {
			(*list)[i] = masker.Object(definition)
		}
	}
	if listing.Approved, err = g.Pins().Check(ctx, server, listing.Tools); err != nil && ctx.Err() == nil {
		slog.Warn(fmt.Sprintf("the tools of server %q were not checked for changes: %v", server, err))
	}
	if s := g.state(); err != nil && s.strict(s.cfg.Servers[server]) {
		return fmt.Errorf("%w, but %w", upstream.ErrUnvetted, err)
	}
	return err
}

// strict reports whether a changed tool is held back. table is nil for a server that the config no longer has.
func (s *state) strict(table *config.Server) bool {
	return table != nil && cmp.Or(table.Pin, s.cfg.Pin) == "strict"
}

func (s *state) pageChars(table *config.Server) int {
	return *cmp.Or(table.PageChars, &s.cfg.PageChars)
}

// closeServers closes the servers that next, which may be nil, does not use.
func (s *state) closeServers(next *state) {
	s.personalMu.Lock()
	s.retired = true
	s.personalMu.Unlock()
	var kept []*server
	if next != nil {
		kept = next.allServers()
	}
	var closing sync.WaitGroup
	for _, server := range s.allServers() {
		if !slices.Contains(kept, server) {
			closing.Go(server.Close)
		}
	}
	closing.Wait()
}
