package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/edit"
	"github.com/patchbay/patchbay/internal/glob"
	"github.com/patchbay/patchbay/internal/hosts"
	"github.com/patchbay/patchbay/internal/rawjson"
)

// An arrival is a host's entry on its way into Patchbay's config.
type arrival struct {
	*hosts.Entry
	host *hosts.Host
	// obstacle says why it cannot come, if it cannot.
	obstacle string
	// table is the server in Patchbay's config, and fresh says that it was added for this entry.
	table *config.Server
	fresh bool
}

// arrivals lists the servers in a host's config, other than Patchbay.
func (p *Plan) arrivals(h *hosts.Host, doc *config.Document) ([]*arrival, error) {
	entries, err := h.Entries(doc)
	var all []*arrival
	for _, e := range entries {
		if e.Server != nil {
			if p.hide(e.Server); isGateway(e) {
				continue
			}
		}
		all = append(all, &arrival{Entry: e, host: h, obstacle: obstacle(h, e)})
	}
	return all, err
}

func obstacle(h *hosts.Host, e *hosts.Entry) string {
	switch key := e.HostOnly(); {
	case e.Err != nil:
		return strings.ReplaceAll(e.Err.Error(), "\n", ". ")
	case e.Nested():
		return "it belongs to the project " + e.Project
	case e.Extension():
		return "an extension of " + h.Title + " supplies it"
	case strings.Contains(strings.ToLower(key), "auth"), key == "scopes":
		return fmt.Sprintf("it needs OAuth, and %s holds the login", h.Title)
	case key != "":
		return fmt.Sprintf("it relies on %s for its %s", h.Title, key)
	case e.Server.Command+e.Server.URL+e.Server.Builtin == "":
		return "it has no command or url"
	case e.Name == entryName:
		return "it has Patchbay's own name"
	}
	return ""
}

func (a *arrival) outcome(status Status, detail string) Outcome {
	if a.table != nil && a.table.Name != a.Name && a.obstacle == "" {
		detail = "as " + a.table.Name + ", " + detail
	}
	return Outcome{Name: a.Name, From: a.host.Name, Status: status, Detail: detail}
}

// Import adds the servers of a host's config to Patchbay's. With no host, it
// recognizes the file's. With no file either, it takes every installed host's.
func (p *Plan) Import(ctx context.Context, h *hosts.Host, file string) error {
	all, err := p.gather(h, file)
	if err != nil {
		return err
	}
	answers, err := p.admit(ctx, all)
	if err != nil {
		return err
	}
	for _, a := range all {
		if a.obstacle != "" {
			p.report(a.outcome(Skipped, a.obstacle))
			continue
		}
		answer, status := answers[a.table.Name], Present
		if a.fresh {
			status = Added
			p.suggestBuiltin(a.table)
			p.remindHosts(a.table)
		}
		switch {
		case !a.table.On():
			p.report(a.outcome(status, "disabled"))
		case answer != nil && answer.err != nil:
			p.report(a.outcome(status, "did not answer"))
			p.note("%v", answer.err)
		default:
			p.report(a.outcome(status, answer.String()))
		}
		if err := p.addRules(a, answer, false); err != nil {
			return err
		}
	}
	if len(all) == 0 {
		p.note("There are no servers to import.")
	}
	return nil
}

func (p *Plan) gather(h *hosts.Host, file string) ([]*arrival, error) {
	if file != "" {
		doc, err := config.ReadDocument(file)
		if err != nil {
			return nil, err
		}
		if h == nil {
			h = hosts.Recognize(doc)
			// A file that only has the form of a host's may be Patchbay's, or pasted from anywhere.
			h.Dialect.Lenient = h.Dialect.Lenient || !doc.Foreign()
		}
		return p.arrivals(h, doc)
	}
	installed := hosts.Installed()
	if installed == nil {
		return nil, errors.New("no host's config was found for this user. Name one, as in `patchbay import path/to/mcp.json`")
	}
	var all []*arrival
	for _, h := range installed {
		some, err := p.gather(h, h.Config.Find())
		if err != nil {
			p.note("%s was left out: %v", h.Title, err)
		}
		all = append(all, some...)
	}
	return all, nil
}

// admit writes the arrivals that have no obstacle, and starts those that are enabled.
func (p *Plan) admit(ctx context.Context, all []*arrival) (map[string]*answer, error) {
	if err := p.merge(all); err != nil {
		return nil, err
	}
	var names []string
	for _, a := range all {
		if a.obstacle == "" && a.table.On() {
			names = append(names, a.table.Name)
		}
	}
	return p.ask(ctx, names...)
}

// merge gives each arrival a table: one that starts the same server, or else a new one.
func (p *Plan) merge(all []*arrival) error {
	cfg, err := p.parse()
	if err != nil {
		return err
	}
	tables := map[string]*config.Server{}
	maps.Copy(tables, cfg.Servers)
	var added []string
	for _, a := range all {
		if a.obstacle != "" {
			continue
		}
		if a.table = p.twin(tables, a.Server); a.table == nil {
			a.table, a.fresh = a.Server.Clone(), true
			a.table.Name = freeName(tables, a.Name, cmp.Or(a.host.Name, "imported"))
			tables[a.table.Name], added = a.table, append(added, a.table.Name)
		} else if err := p.restrict(a, slices.Contains(added, a.table.Name)); err != nil {
			return err
		}
	}
	if len(added) == 0 {
		return nil
	}
	if err := p.writeDefaults(added...); err != nil {
		return err
	}
	for _, name := range added {
		if err := p.put(tables[name]); err != nil {
			return err
		}
	}
	return nil
}

// twin returns the table that starts the same server as s, preferring one of the same name.
func (p *Plan) twin(tables map[string]*config.Server, s *config.Server) *config.Server {
	launch := func(s *config.Server) rawjson.Value {
		return slices.DeleteFunc(p.revealed(s).Entry(), func(m rawjson.Member) bool {
			return string(m.Value) == "[]" || string(m.Value) == "{}" || strings.HasSuffix(m.Name, "_tools") || strings.Contains(m.Name, "timeout")
		}).Without("enabled", "prefix", "page_chars", "pin").Value()
	}
	wanted := launch(s)
	for _, name := range append([]string{s.Name}, slices.Sorted(maps.Keys(tables))...) {
		if table := tables[name]; table != nil && edit.Same(launch(table), wanted) {
			return table
		}
	}
	return nil
}

func freeName(tables map[string]*config.Server, name, origin string) string {
	free := name
	for n := 1; tables[free] != nil; n++ {
		if free = name + "-" + origin; n > 1 {
			free += "-" + strconv.Itoa(n)
		}
	}
	return free
}

// restrict puts an arrival's restrictions on the table that it shares. One that
// was there before is not disabled, since other hosts may rely on it.
func (p *Plan) restrict(a *arrival, unwritten bool) error {
	table, before := a.table, a.table.Entry()
	for _, tools := range a.Server.DisabledTools {
		if !slices.Contains(table.DisabledTools, tools) {
			table.DisabledTools = append(table.DisabledTools, tools)
		}
	}
	table.EnabledTools = common(table.EnabledTools, a.Server.EnabledTools)
	switch {
	case a.Server.On() || !table.On():
	case unwritten:
		table.Enabled = new(false)
	default:
		p.note("%s has %s disabled, but Patchbay already offers it. Set enabled = false in its table to turn it off.", a.host.Title, a.Name)
	}
	for _, m := range table.Entry() {
		if edit.Same(m.Value, before.Get(m.Name)) {
			continue
		}
		p.note("%s now has the %s that %s gives it.", table.Name, m.Name, a.host.Title)
		if !unwritten {
			if err := p.own.set(m.Value, config.Table, table.Name, m.Name); err != nil {
				return err
			}
		}
	}
	return nil
}

// common returns the globs that both lists allow. A nil list allows all.
func common(a, b config.Globs) config.Globs {
	if b == nil {
		return a
	}
	if a == nil {
		return b
	}
	both, inA, inB := config.Globs{}, glob.New(a), glob.New(b)
	for _, pattern := range slices.Concat(a, b) {
		if inA.Match(pattern) && inB.Match(pattern) && !slices.Contains(both, pattern) {
			both = append(both, pattern)
		}
	}
	return both
}
