package gateway

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/catalog"
	"github.com/patchbay/patchbay/internal/text"
)

// Instructions returns what a model should know before it sees any tool: the
// configured text, which servers are behind the gateway, and what each says of
// itself. Some hosts show a model nothing else at first.
func (g *Gateway) Instructions(caller *call.Caller, c *catalog.Catalog) string {
	var servers, own []string
	searching := g.state().searches(caller, c)
	for _, source := range c.Sources {
		if source.Own {
			continue
		}
		summary, shown := g.summary(caller, c, source)
		if !shown {
			continue
		}
		if tools := servedBy(c, source.Config.Name); searching && len(tools) > 0 {
			summary = text.Clip(purpose(source, tools), maxPurposeChars)
		}
		servers = append(servers, "- "+source.Config.Name+": "+summary)
		if source.Listing != nil && source.Listing.Instructions != "" {
			own = append(own, strings.TrimSpace(source.Listing.Instructions))
			if caller.Server == "" {
				own[len(own)-1] = "## " + source.Config.Name + "\n" + own[len(own)-1]
			}
		}
	}
	parts := []string{g.Config().Instructions}
	if caller.Server == "" && len(servers) > 0 {
		parts = append(parts, "Patchbay offers the tools of these servers:\n"+strings.Join(servers, "\n"))
	}
	if searching {
		parts = append(parts, fmt.Sprintf("The %d tools are too many to list. Find one with %s, then run it with %s if it only reads, or else with %s. "+
			"Search before you conclude that there is no tool for a job.", len(c.Served), call.SearchTool, call.ReadTool, call.AnyTool))
	}
	return strings.TrimSpace(strings.Join(append(parts, own...), "\n\n"))
}

// summary names a server's first tools, or says why it has none. A server of which the caller may use nothing is not shown.
func (g *Gateway) summary(caller *call.Caller, c *catalog.Catalog, source catalog.Source) (string, bool) {
	const named = 8
	if source.Listing == nil {
		status, _ := g.Status(&call.Caller{}, source.Config.Name)
		if status.Err != nil && caller.User == "" {
			reason, _, _ := strings.Cut(status.Err.Error(), "\n")
			return "unavailable, as " + reason, true
		}
		return "still starting; its tools will follow", caller.User == ""
	}
	var tools []string
	for _, t := range servedBy(c, source.Config.Name) {
		tools = append(tools, t.Name)
	}
	if len(tools) > named {
		tools = append(tools[:named], fmt.Sprintf("%d more", len(tools)-named))
	}
	return cmp.Or(text.List(tools, "and"), "resources or prompts"), len(tools) > 0 || len(source.Listing.Tools) == 0
}
