package doctor

import (
	"context"
	"maps"
	"slices"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/catalog"
	"github.com/patchbay/patchbay/internal/gateway"
	"github.com/patchbay/patchbay/internal/upstream"
)

// checkOwn examines Patchbay's config, through the gateway itself.
func (x *exam) checkOwn(ctx context.Context) error {
	written, cfg, err := readOwn(x.Source)
	if err != nil {
		return err
	}
	x.secrets = append(x.secrets, cfg.Secrets()...)
	for _, message := range cfg.Warnings {
		x.findings = append(x.findings, warning("config", "%s", message).fix("Correct the key, or remove it."))
	}
	g := gateway.New(x.Options.Options, cfg)
	defer g.Close()
	caller := &call.Caller{Door: "cli", OwnSearch: true}
	tasks := map[string]func(){"the model": func() { x.checkModel(ctx, cfg.Model) }}
	for _, name := range slices.Sorted(maps.Keys(cfg.Servers)) {
		server := cfg.Servers[name]
		p := &patient{name: name, written: written.Servers[name], server: server, allowed: server.StartupTimeout(), status: Disabled}
		if x.patients = append(x.patients, p); server.On() {
			tasks[name] = func() { x.startOwn(ctx, g, caller, p) }
		}
	}
	x.inParallel(tasks)
	x.checkOwnTools(g.Known(caller))
	x.checkRules(cfg.Rules, g.Known(caller))
	x.checkExposure(cfg.File, written.Model.APIKey)
	return nil
}

func (x *exam) startOwn(ctx context.Context, g *gateway.Gateway, caller *call.Caller, p *patient) {
	if p.server.Err != nil {
		p.fail(x.unusable(p, p.server.Err))
		return
	}
	if p.server.Command != "" {
		if cmd, err := upstream.Command(p.server); err == nil {
			p.env, p.dir = cmd.Env, cmd.Dir
		}
	}
	x.start(ctx, p, func(ctx context.Context) (upstream.Status, error) {
		err := g.Verify(ctx, caller, p.name)[p.name]
		status, _ := g.Status(caller, p.name)
		return status, err
	})
}

func (x *exam) checkOwnTools(known *catalog.Catalog) {
	for _, p := range x.patients {
		if p.status != OK {
			continue
		}
		if i := slices.IndexFunc(known.Sources, func(s catalog.Source) bool { return s.Config == p.server }); i >= 0 {
			p.listing = known.Sources[i].Listing
		}
		var hashed, changed []string
		for _, tool := range slices.Concat(known.Tools, known.Held) {
			if tool.Server != p.server {
				continue
			}
			if p.tools = append(p.tools, tool.Definition); tool.Changed {
				changed = append(changed, tool.Name)
			}
			if tool.Name != catalog.Glob(p.server.NamePrefix(), tool.Original) {
				hashed = append(hashed, tool.Name)
			}
		}
		if hashed != nil {
			p.find(warning("tools", "some tools' names clash with others or are over %d characters, so they end in a hash.", catalog.MaxName).
				because(some(hashed)).fix("Give the server a short prefix of its own, as in prefix = \"db\"."))
		}
		if changed != nil {
			p.find(warning("tools", "some tools have changed since they were approved.").because(some(changed)).fix("Run `patchbay approve` to review them."))
		}
	}
}
