// Package catalog merges the listings of many servers into what one caller may
// see, and finds the server behind each public name.
package catalog

import (
	"maps"
	"slices"
	"sync"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/internal/upstream"
)

// A Source is one server, and what it is known to offer.
type Source struct {
	Config *config.Server
	// Listing is nil if the server has never been listed.
	Listing  *upstream.Listing
	Upstream call.Handler
	// SelfPaged, if not nil, reports whether a tool pages its own results.
	SelfPaged func(tool string) bool
	// PageChars and Strict are the server's page_chars and pin, with the defaults applied.
	PageChars int
	Strict    bool
	// Own marks the gateway's own tools, which keep their names in every view.
	Own bool
}

// A View says what of the sources a caller sees.
type View struct {
	// Server, if not "", is the only server shown, under its own names.
	Server string
	// Only, if not empty, are the only servers shown.
	Only []string
	// Hidden, if not nil, reports what the caller may not see, by its gateway-wide name.
	Hidden func(subject call.Subject, name string) bool
}

// Reaches reports whether the named server is in view.
func (v View) Reaches(server string) bool {
	return (v.Server == "" || v.Server == server) && (len(v.Only) == 0 || slices.Contains(v.Only, server))
}

// A Catalog is one view of the servers at one moment. It is never changed.
type Catalog struct {
	// Sources are the servers in view, sorted by name after the gateway's own.
	Sources []Source
	// These are in the order of their sources.
	Tools, Prompts, Resources, Templates []*call.Target
	// Held are the tools that have changed, and wait for approval before they can be used.
	Held []*call.Target
	// Served are the Tools that are not the gateway's own.
	Served []*call.Target
	// Searching are the gateway's tools that can stand in for the Served. They can always be called, but are not among Tools.
	Searching []*call.Target

	view    View
	named   map[call.Subject]map[string]*call.Target
	routing func() []route
}

// New builds a catalog. Where names clash, the earlier source keeps its own.
func New(sources []Source, view View) *Catalog {
	c := &Catalog{view: view, named: map[call.Subject]map[string]*call.Target{call.Tools: {}, call.Prompts: {}, call.Resources: {}}}
	for _, source := range sources {
		if c.shows(source) {
			c.Sources = append(c.Sources, source)
		}
	}
	c.name(sources, call.Tools, func(l *upstream.Listing) []rawjson.Object { return l.Tools }, c.toolAdder())
	c.name(sources, call.Prompts, func(l *upstream.Listing) []rawjson.Object { return l.Prompts }, func(_ Source, t *call.Target) bool {
		c.Prompts = append(c.Prompts, t)
		return true
	})
	c.addResources()
	c.routing = sync.OnceValue(c.routes)
	return c
}

func (c *Catalog) shows(source Source) bool {
	return source.Own || c.view.Reaches(source.Config.Name)
}

func (c *Catalog) hides(subject call.Subject, name string) bool {
	return c.view.Hidden != nil && c.view.Hidden(subject, name)
}

// name gives public names to the tools or prompts of all sources, so that they
// are the same in every view, and offers those in view to add.
func (c *Catalog) name(sources []Source, subject call.Subject, of func(*upstream.Listing) []rawjson.Object, add func(Source, *call.Target) bool) {
	type item struct {
		source     int
		definition rawjson.Object
	}
	var claims []claim
	var items []item
	seen := map[claim]bool{}
	for i, source := range sources {
		if source.Listing == nil {
			continue
		}
		for _, definition := range of(source.Listing) {
			if claim := (claim{source.Config.Name, source.Config.NamePrefix(), definition.Text("name"), source.Own}); claim.name != "" && !seen[claim] {
				claims, items, seen[claim] = append(claims, claim), append(items, item{i, definition}), true
			}
		}
	}
	for i, public := range publicNames(claims) {
		source, shown := sources[items[i].source], public
		if !c.shows(source) || c.hides(subject, public) {
			continue
		}
		if c.view.Server != "" && !source.Own {
			shown = claims[i].name
		}
		t := source.target(public, claims[i].name)
		if t.Definition = items[i].definition.WithText("name", shown); c.named[subject][shown] == nil && add(source, t) {
			c.named[subject][shown] = t
		}
	}
}

func (s Source) target(public, original string) *call.Target {
	return &call.Target{Name: public, Original: original, Server: s.Config, Upstream: s.Upstream}
}

// Find returns the tool, prompt or resource that the caller knows by name, or nil.
func (c *Catalog) Find(subject call.Subject, name string) *call.Target {
	t := c.named[subject][name]
	if t == nil && subject == call.Resources {
		return c.route(name)
	}
	return t
}

// Suggest returns " Did you mean …?" for a name that was not found, or "".
func (c *Catalog) Suggest(subject call.Subject, name string) string {
	return text.Suggest(name, slices.Sorted(maps.Keys(c.named[subject])))
}
