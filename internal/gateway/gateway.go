// Package gateway builds the one call path from a config, and keeps it in step
// with the config's file. Every door calls servers through a [Gateway].
package gateway

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/patchbay/patchbay/internal/approval"
	"github.com/patchbay/patchbay/internal/audit"
	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/oauth"
	"github.com/patchbay/patchbay/internal/paging"
	"github.com/patchbay/patchbay/internal/pin"
	"github.com/patchbay/patchbay/internal/secret"
	"github.com/patchbay/patchbay/internal/store"
	"github.com/patchbay/patchbay/internal/upstream"
	"github.com/patchbay/patchbay/internal/wire"
)

// Options say where a gateway finds its config and keeps its state.
type Options struct {
	Source config.Source
	Home   config.Home
	Vault  secret.Vault
	// Version is Patchbay's own.
	Version string
}

// A Gateway is the servers of one config behind the call path. It is safe for concurrent use.
type Gateway struct {
	opts     Options
	store    *store.Store
	recorder *audit.Recorder
	pager    *paging.Pager
	logins   *oauth.Keeper
	places   upstream.Places

	// ctx ends at Close, which waits for background.
	ctx        context.Context
	stop       context.CancelFunc
	background sync.WaitGroup

	mu      sync.RWMutex
	current *state

	// catalogs caches a catalog for each view. It is replaced when a listing changes.
	catalogs atomic.Pointer[sync.Map]

	watchMu  sync.Mutex
	watchers map[*watcher]bool
}

// Open loads the config. It starts no server and opens no store. The caller must close the gateway.
func Open(opts Options) (*Gateway, error) {
	opts.Source.Secret = opts.Vault.Get
	files := stampOf(opts)
	cfg, err := opts.Source.Load()
	if err != nil {
		return nil, err
	}
	return newGateway(opts, cfg, files), nil
}

// New is [Open] for a config that is already loaded, and need not be saved yet.
func New(opts Options, cfg *config.Config) *Gateway { return newGateway(opts, cfg, "") }

func newGateway(opts Options, cfg *config.Config, files filesStamp) *Gateway {
	g := &Gateway{opts: opts, store: store.At(filepath.Join(opts.Home.State, "patchbay.db")), watchers: map[*watcher]bool{}}
	if cfg.Store != "" {
		g.store = store.InPostgres(cfg.Store)
	}
	g.ctx, g.stop = context.WithCancel(context.Background())
	g.recorder = audit.NewRecorder(g.store, func() config.Record { return g.Config().Record })
	g.pager = &paging.Pager{Store: g.store}
	g.logins = oauth.NewKeeper(opts.Vault)
	g.catalogs.Store(new(sync.Map))
	g.current = g.newState(cfg, files, nil)
	return g
}

// Close stops every server, and writes out the record. Calls in flight fail.
func (g *Gateway) Close() error {
	g.mu.Lock()
	g.stop()
	last := g.current
	g.mu.Unlock()
	last.closeServers(nil)
	last.calls.Wait()
	g.background.Wait()
	g.recorder.Close()
	return g.store.Close()
}

// spawn runs f in the background, unless the gateway is closing.
func (g *Gateway) spawn(f func()) bool {
	g.mu.RLock()
	defer g.mu.RUnlock()
	if g.ctx.Err() != nil {
		return false
	}
	g.background.Go(f)
	return true
}

func (g *Gateway) state() *state {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.current
}

// Handle takes a request along the call path. It ends under the config that it began with.
func (g *Gateway) Handle(ctx context.Context, req *call.Request) (result call.Result, err error) {
	g.mu.RLock()
	s, closing := g.current, g.ctx.Err() != nil
	if !closing {
		s.calls.Add(1)
		defer s.calls.Done()
	}
	g.mu.RUnlock()
	if closing {
		return nil, call.Errorf(call.Unreachable, "%s was not run: Patchbay is shutting down. Try again when it is back.", req.Name)
	}
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a call panicked", "name", req.Name, "panic", s.masker().Text(fmt.Sprint(cause)), "stack", string(debug.Stack()))
			result, err = nil, fmt.Errorf("%s failed because of a fault in Patchbay, whose stderr has the details. Other calls still work", req.Name)
		}
	}()
	if req.Method == wire.Subscribe {
		return s.subscribe(ctx, req)
	}
	return s.path.Handle(ctx, req)
}

// Config returns the config in force.
func (g *Gateway) Config() *config.Config { return g.state().cfg }

// Version returns Patchbay's version.
func (g *Gateway) Version() string { return g.opts.Version }

// Pager returns the pager, whose results patchbay_more reads.
func (g *Gateway) Pager() *paging.Pager { return g.pager }

// Store returns the store, which opens at its first use.
func (g *Gateway) Store() *store.Store { return g.store }

// Observe has f called with the record of each call as it ends. f must be quick, and must not keep the record.
func (g *Gateway) Observe(f func(*audit.Record)) { g.recorder.Observe(f) }

// Processes returns how many child servers are running.
func (g *Gateway) Processes() int { return g.places.Taken() }

// Masker returns the masker of all known secrets, for text that does not come from the call path.
func (g *Gateway) Masker() *secret.Masker { return g.state().masker() }

// Approvals returns the desk at which calls wait for a person.
func (g *Gateway) Approvals() *approval.Desk { return g.state().desk }

// Pins returns the board of approved tool definitions.
func (g *Gateway) Pins() pin.Board { return pin.Board{Store: g.store, Config: g.Config().Scope()} }

// ApproveChange accepts a tool's new definition, and lets it take effect.
func (g *Gateway) ApproveChange(ctx context.Context, change pin.Change) error {
	if err := g.Pins().Approve(ctx, change); err != nil {
		return err
	}
	for _, server := range g.state().allServers() {
		server.Revet(ctx)
	}
	return nil
}
