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
	// sampledTools is how many of a server's names are enough to tell its purpose.
	sampledTools = 200
)

// Offered returns the tools that caller's model is shown, of those in its catalog.
// Above max_tools, the tools that search stand in for all that are not in always_show.
// They are also added while a server is starting, because some hosts do not list twice.
func (g *Gateway) Offered(caller *call.Caller, c *catalog.Catalog) []*call.Target {
	s := g.state()
	late := slices.ContainsFunc(c.Sources, g.starting)
	hides := s.searches(caller, c)
	if !hides && (!late || !s.maySearch(caller, c)) {
		return c.Tools
	}
	offered := slices.Clone(c.Searching)
	described := *offered[0]
	described.Definition = described.Definition.WithText("description", described.Definition.Text("description")+" The servers:\n"+g.directory(caller, c))
	offered[0] = &described
	always := glob.New(s.cfg.AlwaysShow)
	for _, t := range c.Tools {
		if !hides || t.Server == described.Server || always.Match(t.Name) {
			offered = append(offered, t)
		}
	}
	return offered
}

// searches reports whether caller gets search in place of the list.
func (s *state) searches(caller *call.Caller, c *catalog.Catalog) bool {
	return len(c.Served) > s.cfg.MaxTools && s.maySearch(caller, c)
}

// maySearch reports whether search is on for caller, and no rule keeps it from finding or running tools that way.
func (s *state) maySearch(caller *call.Caller, c *catalog.Catalog) bool {
	return !caller.OwnSearch && s.cfg.MaxTools > 0 && len(c.Searching) > 1 && c.Searching[0].Name == call.SearchTool
}

// starting reports whether a server has neither been listed nor failed.
func (g *Gateway) starting(source catalog.Source) bool {
	if source.Listing != nil {
		return false
	}
	status, _ := g.Status(&call.Caller{}, source.Config.Name)
	return status.Err == nil
}

func servedBy(c *catalog.Catalog, server string) (tools []*call.Target) {
	for _, t := range c.Served {
		if t.Server.Name == server {
			tools = append(tools, t)
		}
	}
	return tools
}

// directory has a line for each server that has or may have tools, with as much of its purpose as there is room for.
func (g *Gateway) directory(caller *call.Caller, c *catalog.Catalog) string {
	var names, purposes []string
	for _, source := range c.Sources {
		if tools := servedBy(c, source.Config.Name); !source.Own && len(tools) > 0 {
			names, purposes = append(names, source.Config.Name), append(purposes, purpose(source, tools))
		} else if caller.User == "" && g.starting(source) { // for another user, rules may yet hide all of it
			names, purposes = append(names, source.Config.Name), append(purposes, cmp.Or(text.OneLine(source.Config.Description), "still starting"))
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
	var terms []string
	uses, words, implied := map[string]int{}, map[string]string{}, search.TermSet(source.Config.Name)
	for _, t := range tools[:min(len(tools), sampledTools)] {
		for word := range search.Words(t.Original) {
			// A word of several terms is a whole identifier, whose parts have been counted.
			if of := search.Terms(word); len(of) == 1 && !slices.Contains(implied, of[0]) {
				if uses[of[0]]++; uses[of[0]] == 1 {
					terms, words[of[0]] = append(terms, of[0]), strings.ToLower(word)
				}
			}
		}
	}
	slices.SortStableFunc(terms, func(a, b string) int { return uses[b] - uses[a] })
	var said []string
	for _, term := range terms {
		said = append(said, words[term])
	}
	return cmp.Or(strings.Join(said, " "), catalog.Summary(tools[0].Definition), tools[0].Original)
}
