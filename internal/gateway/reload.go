package gateway

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"reflect"
	"time"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/upstream"
)

// pollEvery is how often the config's file is looked at. Polling sees what
// file events miss: an editor's rename, a link that moves, a network drive.
const pollEvery = 250 * time.Millisecond

// A filesStamp changes when the config or a secret does.
type filesStamp string

func stampOf(opts Options) filesStamp {
	var stamp []byte
	for _, file := range []string{opts.Source.File, opts.Vault.Dir} {
		if info, err := os.Stat(file); err == nil {
			stamp = fmt.Appendln(stamp, file, info.ModTime().UnixNano(), info.Size())
		}
	}
	return filesStamp(stamp)
}

// Follow makes edits of the config, and approvals of changed tools, take effect until the gateway closes.
func (g *Gateway) Follow() {
	g.spawn(func() {
		tried := g.state().files
		seen := tried
		ticker := time.NewTicker(pollEvery)
		defer ticker.Stop()
		for tick := 1; ; tick++ {
			select {
			case <-g.ctx.Done():
				return
			case <-ticker.C:
			}
			// A file is read once it has stood still, since some editors empty it first.
			files := stampOf(g.opts)
			if files != tried && files == seen {
				tried = files
				if err := g.reload(files); err != nil {
					slog.Warn(g.Masker().Text(fmt.Sprintf("the last good config stays in force: %v", err)))
				}
			}
			if seen = files; tick%4 == 0 {
				g.followLogins()
				for _, server := range g.state().allServers() {
					server.Revet(g.ctx)
				}
			}
		}
	})
}

// reload starts the new config, swaps it in, and stops what only the old one used once its calls have ended.
func (g *Gateway) reload(files filesStamp) error {
	old, source := g.state(), g.opts.Source
	// A file that has vanished is a broken edit, not a wish for the defaults and no rules.
	source.Optional = source.Optional && len(old.cfg.Rules) == 0
	cfg, err := source.Load()
	if err != nil {
		return err
	}
	if cfg.Store != old.cfg.Store || !reflect.DeepEqual(cfg.Team, old.cfg.Team) {
		slog.Warn("a change to `store` or [team] takes effect at the next start")
		cfg.Store, cfg.Team = old.cfg.Store, old.cfg.Team
	}
	next := g.newState(cfg, files, old)
	g.mu.Lock()
	if g.ctx.Err() != nil {
		g.mu.Unlock()
		next.closeServers(old)
		return nil
	}
	g.current = next
	g.background.Go(func() {
		stop := context.AfterFunc(g.ctx, func() { old.closeServers(next) })
		<-old.earlier
		old.calls.Wait()
		close(next.earlier)
		stop()
		old.closeServers(next)
	})
	g.mu.Unlock()
	for _, warning := range cfg.Warnings {
		slog.Warn(warning)
	}
	g.changed("", upstream.AllLists)
	return nil
}

// subscribe takes a subscription along the path, and again under a later config if that replaces its server.
func (s *state) subscribe(ctx context.Context, req *call.Request) (call.Result, error) {
	g, again := s.gateway, *req
	result, err := s.path.Handle(ctx, req)
	if err != nil {
		return nil, err
	}
	if server, ok := req.Target.Upstream.(*upstream.Server); ok {
		stop := server.OnClose(func() {
			if _, err := g.Handle(again.Lease, &again); err != nil && g.ctx.Err() == nil && again.Lease.Err() == nil {
				slog.Warn(fmt.Sprintf("a subscription has ended with the edit of the config: %v", err))
			}
		})
		context.AfterFunc(again.Lease, func() { stop() })
	}
	return result, nil
}
