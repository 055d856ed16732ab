package setup

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/edit"
	"github.com/patchbay/patchbay/internal/glob"
	"github.com/patchbay/patchbay/internal/rawjson"
)

// merge gives each arrival a table: one that starts the same server, or else a new one.
func (p *Plan) merge(all []*arrival) error {
	cfg, err := p.parse()
	if err != nil {
		return err
	}
	tables := map[string]*config.Server{}
	maps.Copy(tables, cfg.Servers)
	var added []*config.Server
	launch := p.launches()
	for _, a := range all {
		if a.obstacle != "" {
			continue
		}
		if a.table = twin(tables, a.Server, launch); a.table == nil {
			a.table, a.fresh = a.Server.Clone(), true
			a.table.Name = freeName(tables, a.Name, cmp.Or(a.host.Name, "imported"))
			tables[a.table.Name], added = a.table, append(added, a.table)
		} else if err := p.restrict(a, slices.Contains(added, a.table)); err != nil {
			return err
		}
	}
	return p.put(added...)
}

// launches returns a function that gives the same text for all tables that start the same server.
func (p *Plan) launches() func(*config.Server) string {
	known := map[*config.Server]string{}
	return func(s *config.Server) string {
		if known[s] == "" {
			known[s] = string(rawjson.Canonical(slices.DeleteFunc(p.revealed(s).Entry(), func(m rawjson.Member) bool {
				return string(m.Value) == "[]" || string(m.Value) == "{}" || strings.HasSuffix(m.Name, "_tools") || strings.Contains(m.Name, "timeout")
			}).Without("enabled", "prefix", "page_chars", "pin").Value()))
		}
		return known[s]
	}
}

// twin returns the table that starts the same server as s, preferring one of the same name.
func twin(tables map[string]*config.Server, s *config.Server, launch func(*config.Server) string) *config.Server {
	for _, name := range append([]string{s.Name}, slices.Sorted(maps.Keys(tables))...) {
		if table := tables[name]; table != nil && launch(table) == launch(s) {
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
