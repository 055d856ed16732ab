package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/edit"
	"github.com/patchbay/patchbay/internal/oauth"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
)

// parse reads Patchbay's config as it now stands, in order to edit it.
func (p *Plan) parse() (*config.Config, error) {
	cfg, err := config.Parse(p.own.Path, []byte(p.own.Text))
	if err != nil {
		return nil, err
	}
	if cfg.Foreign {
		return nil, fmt.Errorf("%s is another program's config, and Patchbay keeps servers only in its own. Leave out --config and PATCHBAY_CONFIG", cfg.File)
	}
	for _, s := range cfg.Servers {
		p.hide(s)
	}
	return cfg, nil
}

// writeDefaults spells out the servers that a config has while it names none,
// because its first table ends those.
func (p *Plan) writeDefaults(except ...string) error {
	cfg, err := p.parse()
	if err != nil || cfg.Servers != nil {
		return err
	}
	defaults := config.DefaultServers()
	for _, name := range slices.Sorted(maps.Keys(defaults)) {
		if !slices.Contains(except, name) {
			if err := p.own.Set(defaults[name].Entry().Value(), config.Table, name); err != nil {
				return err
			}
		}
	}
	return nil
}

func isDefault(s *config.Server) bool {
	d := config.DefaultServers()[s.Name]
	return d != nil && edit.Same(d.Entry().Value(), s.Entry().Value())
}

// put writes servers' tables, with their credentials moved into secrets.
func (p *Plan) put(tables ...*config.Server) error {
	if len(tables) == 0 {
		return nil
	}
	var names []string
	for _, s := range tables {
		names = append(names, s.Name)
	}
	if err := p.writeDefaults(names...); err != nil {
		return err
	}
	for _, s := range tables {
		if err := p.own.set(p.withSecrets(s).Entry().Value(), config.Table, s.Name); err != nil {
			return err
		}
	}
	return nil
}

// Add puts a server into Patchbay's config, if it answers.
func (p *Plan) Add(ctx context.Context, s *config.Server, replace bool) error {
	cfg, err := p.parse()
	if err != nil {
		return err
	}
	if served, _ := filepath.Abs(cmp.Or(s.PatchbayConfig(), p.opts.Home.Config)); s.IsPatchbay() && served == p.own.Path {
		return fmt.Errorf("%s would have Patchbay start itself. To put Patchbay into a host, run `patchbay install HOST`", s.Name)
	}
	p.hide(s)
	status := Added
	switch old := cfg.Servers[s.Name]; {
	case old != nil && edit.Same(p.revealed(old).Entry().Value(), p.revealed(s).Entry().Value()):
		status = Present
	case old != nil && !replace && !isDefault(old):
		return fmt.Errorf("%s already has another server called %q. Choose another name, or add --replace", cfg.File, s.Name)
	default:
		if err := p.put(s); err != nil {
			return err
		}
		if old != nil && p.resolved(old).URL != p.resolved(s).URL {
			p.endLogins(ctx, old)
		}
	}
	answers, err := p.ask(ctx, s.Name)
	if err != nil {
		return err
	}
	if a := answers[s.Name]; a != nil && a.err != nil {
		login, ok := errors.AsType[*oauth.Error](a.err)
		if !ok || !login.Certain {
			return fmt.Errorf("%w\nNothing was written. To add it as it is, and have `patchbay doctor` look into it, use --no-check", a.err)
		}
		p.note("%s needs a login. %s", s.Name, login.Advice)
		delete(answers, s.Name)
	}
	p.report(Outcome{Name: s.Name, Status: status, Detail: answers[s.Name].String()})
	p.suggestBuiltin(s)
	p.remindHosts(s)
	return nil
}

// Remove takes a server out of Patchbay's config, and ends the logins to it.
func (p *Plan) Remove(ctx context.Context, name string) error {
	cfg, err := p.parse()
	if err != nil {
		return err
	}
	servers := cfg.Servers
	if servers == nil {
		servers = config.DefaultServers()
	}
	if servers[name] == nil {
		return fmt.Errorf("%s has no server called %q.%s `patchbay doctor` lists those that it has", cfg.File, name, text.Suggest(name, slices.Sorted(maps.Keys(servers))))
	}
	if err := p.writeDefaults(name); err != nil {
		return err
	}
	if err := p.own.Remove(config.Table, name); err != nil {
		return err
	}
	p.report(Outcome{Name: name, Status: Removed})
	p.endLogins(ctx, servers[name])
	for _, secret := range p.opts.Vault.Names() {
		if refersTo(p.own.Original(), secret) && !refersTo(p.own.Text, secret) {
			p.note("The secret %[1]s is no longer used here. `patchbay secret remove %[1]s` deletes it.", secret)
		}
	}
	if len(servers) == 1 { // with no table at all, the default servers would come back
		return p.own.Set(rawjson.Value("{}"), config.Table)
	}
	return nil
}
