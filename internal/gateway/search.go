package gateway

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/catalog"
	"github.com/patchbay/patchbay/internal/finder"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/tool"
)

const (
	// searchPatience is how long, from its start, a search waits for a server that is not cached.
	searchPatience = 10 * time.Second
	// embeddingPatience is how long a search waits for the embeddings endpoint before it makes do with words.
	embeddingPatience = 15 * time.Second
	// defaultHits is the default in searchArgs.
	defaultHits = 5
	// summaryChars bounds each description in a server's list.
	summaryChars = 160
)

// Rank returns up to limit of the servers' tools that caller may see, best for request first.
// It waits for servers as [Gateway.Catalog] does.
func (g *Gateway) Rank(ctx context.Context, caller *call.Caller, request string, limit int) []*call.Target {
	s := g.state()
	return s.rank(ctx, s.listed(ctx, caller), request, "", limit)
}

// Finder returns what ranks the given tools as [Gateway.Rank] would.
func (g *Gateway) Finder(definitions []rawjson.Value) *finder.Finder {
	return finder.New(definitions, g.state().vectors)
}

// rank keeps to one server's tools, unless server is "".
func (s *state) rank(ctx context.Context, from *shelf, request, server string, limit int) []*call.Target {
	waiting, cancel := context.WithTimeout(ctx, embeddingPatience)
	defer cancel()
	hits, err := from.finder().Find(waiting, s.masker().Text(request), limit, func(i int) bool {
		return server == "" || from.Served[i].Server.Name == server
	})
	if err != nil && ctx.Err() == nil {
		slog.Warn(s.masker().Text(fmt.Sprintf("tools are ranked by their words alone: %v", err)))
	}
	tools := make([]*call.Target, len(hits))
	for i, hit := range hits {
		tools[i] = from.Served[hit.Doc]
	}
	return tools
}

type searchArgs struct {
	Query  string `json:"query,omitempty" jsonschema:"what you need to do, in a few words, or a tool's exact name"`
	Server string `json:"server,omitempty" jsonschema:"keep to this server; with no query, list all its tools in brief"`
	Limit  int    `json:"limit,omitempty" min:"1" max:"50" default:"5" jsonschema:"how many tools a query returns"`
}

// A foundTool is what a model needs in order to call a tool.
type foundTool struct {
	Name        string        `json:"name"`
	Description string        `json:"description"`
	InputSchema rawjson.Value `json:"inputSchema,omitzero"`
	RunWith     string        `json:"run_with"`
}

type searchResult struct {
	Tools []foundTool `json:"tools"`
	Note  string      `json:"note,omitzero"`
}

func (s *state) searchTool() ownTool {
	return newOwnTool("search", "Find tools that are not listed here, and get their definitions. Use it before you decide that no tool fits, "+
		"once for each step of a task. Run what you find with "+call.ReadTool+" or "+call.AnyTool+", as its run_with says.", readHints, s.search)
}

func (s *state) search(ctx context.Context, req *call.Request, in searchArgs) (call.Result, error) {
	// A host that hurries a list waits for a call.
	patient := *req.Caller
	patient.Patience = max(patient.Patience, searchPatience)
	from := s.listed(ctx, &patient)
	servers, absent := s.searchable(req.Caller, from.Catalog)
	var result searchResult
	switch {
	case in.Server != "" && !slices.Contains(servers, in.Server):
		return nil, call.Errorf(call.Invalid, "no server %q has tools to search.%s Leave server out to search all.%s", in.Server, text.Suggest(in.Server, servers), absent)
	case strings.TrimSpace(in.Query) != "":
		for _, t := range s.rank(ctx, from, in.Query, in.Server, cmp.Or(in.Limit, defaultHits)) {
			result.Tools = append(result.Tools, found(t, t.Definition.Text("description"), t.Definition.Get("inputSchema")))
		}
		if result.Tools == nil {
			result.Note = "No tool matches. Try other words, or give only a server to list its tools."
		}
	case in.Server != "":
		for _, t := range servedBy(from.Catalog, in.Server) {
			result.Tools = append(result.Tools, found(t, text.Clip(catalog.Summary(t.Definition), summaryChars), nil))
		}
		result.Note = "Search for a tool's name to get its arguments."
	default:
		return nil, call.Errorf(call.Invalid, "%s needs a query or a server. Say what you need to do, as in {\"query\":\"create an issue\"}.", req.Name)
	}
	result.Note = strings.TrimSpace(result.Note + absent)
	return call.Content(call.TextBlock(string(rawjson.Of(result)))), nil
}

// searchable returns the servers that have tools for caller, and a sentence on each that could not be listed.
func (s *state) searchable(caller *call.Caller, c *catalog.Catalog) (servers []string, absent string) {
	for _, t := range c.Served {
		servers = append(servers, t.Server.Name)
	}
	for _, source := range c.Sources {
		if source.Listing != nil {
			continue
		}
		if why, shown := s.gateway.summary(caller, c, source); shown {
			absent += fmt.Sprintf(" Server %q was not searched: it is %s.", source.Config.Name, strings.TrimSuffix(why, "."))
		}
	}
	return slices.Compact(servers), absent
}

func found(t *call.Target, description string, input rawjson.Value) foundTool {
	f := foundTool{Name: t.Definition.Text("name"), Description: description, InputSchema: input, RunWith: call.AnyTool}
	if t.Class == tool.Read {
		f.RunWith = call.ReadTool
	}
	return f
}
