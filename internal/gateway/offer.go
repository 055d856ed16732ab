package gateway

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/catalog"
	"github.com/patchbay/patchbay/internal/glob"
	"github.com/patchbay/patchbay/internal/search"
	"github.com/patchbay/patchbay/internal/text"
)

const (
	// directoryChars is the room for all servers in the search tool's description. Claude Code cuts one near 4,100.
	directoryChars = 3500
	// The purpose of one server gets its share of that, up to the most, or nothing if that is under the least.
	minPurposeChars, maxPurposeChars = 12, 160
)

// Offered returns the tools that caller's model is shown, of those in its catalog.
// Above max_tools, the tools that search stand in for all that are not in always_show.
func (g *Gateway) Offered(caller *call.Caller, c *catalog.Catalog) []*call.Target {
	s := g.state()
	if !s.searches(caller, c) {
		return c.Tools
	}
	offered := slices.Concat(c.Searching, c.Tools[:len(c.Tools)-len(c.Served)])
	finding := *offered[0]
	finding.Definition = finding.Definition.WithText("description", finding.Definition.Text("description")+" The servers:\n"+directory(c))
	offered[0] = &finding
	always := glob.New(s.cfg.AlwaysShow)
	for _, t := range c.Served {
		if always.Match(t.Name) {
			offered = append(offered, t)
		}
	}
	return offered
}

// searches reports whether caller gets search in place of the list. It cannot, if a rule denies it the search tool.
func (s *state) searches(caller *call.Caller, c *catalog.Catalog) bool {
	return !caller.OwnSearch && s.cfg.MaxTools > 0 && len(c.Served) > s.cfg.MaxTools &&
		len(c.Searching) > 1 && c.Searching[0].Name == call.SearchTool
}

func servedBy(c *catalog.Catalog, server string) (tools []*call.Target) {
	for _, t := range c.Served {
		if t.Server.Name == server {
			tools = append(tools, t)
		}
	}
	return tools
}

// directory has a line for each server that has tools, with as much of its purpose as there is room for.
func directory(c *catalog.Catalog) string {
	var names, purposes []string
	for _, source := range c.Sources {
		if tools := servedBy(c, source.Config.Name); !source.Own && len(tools) > 0 {
			names, purposes = append(names, source.Config.Name), append(purposes, purpose(source, tools))
		}
	}
	room := directoryChars - utf8.RuneCountInString(strings.Join(names, ": \n"))
	for i := range names {
		if share := min(room/(len(names)-i), maxPurposeChars); share >= minPurposeChars {
			said := text.Clip(purposes[i], share)
			names[i], room = names[i]+": "+said, room-utf8.RuneCountInString(said)
		}
	}
	return strings.Join(names, "\n")
}

// purpose says what a server is for: in the user's words, or its own, or else by the words of its tools' names, commonest first.
func purpose(source catalog.Source, tools []*call.Target) string {
	if said := cmp.Or(source.Config.Description, source.Listing.Info.Text("description")); said != "" {
		return text.OneLine(said)
	}
	var words []string
	uses, implied := map[string]int{}, search.TermSet(source.Config.Name)
	for _, t := range tools {
		for word := range search.Words(t.Original) {
			// A word of several terms is a whole identifier, whose parts have been counted.
			if terms := search.Terms(word); len(terms) == 1 && !slices.Contains(implied, terms[0]) {
				if uses[terms[0]]++; uses[terms[0]] == 1 {
					words = append(words, strings.ToLower(word))
				}
			}
		}
	}
	slices.SortStableFunc(words, func(a, b string) int { return uses[search.Term(b)] - uses[search.Term(a)] })
	return cmp.Or(strings.Join(words, " "), catalog.Summary(tools[0].Definition), tools[0].Original)
}
