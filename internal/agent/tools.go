package agent

import (
	"context"
	"slices"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/catalog"
	"github.com/patchbay/patchbay/internal/conversation"
	"github.com/patchbay/patchbay/internal/model"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/tool"
)

// Above max_tools, each question brings its bestTools, and each search what it finds.
const (
	bestTools = 15
	// maxAdded bounds those of a whole conversation. The latest stay.
	maxAdded = 60
	// rankedChars is how much of a question says which tools it needs.
	rankedChars = 2000
)

// A toolset is the gateway's tools, as they stand for one question.
type toolset struct {
	catalog      *catalog.Catalog
	instructions string
	fixed        []*call.Target // offered at every step
}

func (a *Agent) toolset(ctx context.Context) *toolset {
	c := a.Gateway.Catalog(ctx, a.Caller)
	return &toolset{catalog: c, instructions: a.Gateway.Instructions(a.Caller, c), fixed: a.Gateway.Offered(a.Caller, c)}
}

// has reports whether the named tool is offered at every step.
func (s *toolset) has(name string) bool {
	return slices.ContainsFunc(s.fixed, func(t *call.Target) bool { return t.Name == name })
}

func (s *toolset) reads(name string) bool {
	t := s.catalog.Find(call.Tools, name)
	return t != nil && t.Class == tool.Read
}

// offered returns the fixed tools, and then those that the entries add. These
// keep the order in which they first came, so that a provider's cache holds.
func (s *toolset) offered(entries []conversation.Entry) (tools []model.Tool) {
	var added []string
	for _, e := range entries {
		added = append(added, e.AddedTools...)
	}
	kept := map[string]bool{}
	for _, name := range slices.Backward(added) {
		if len(kept) < maxAdded && !s.has(name) {
			kept[name] = true
		}
	}
	targets := slices.Clone(s.fixed)
	for _, name := range added {
		if t := s.catalog.Find(call.Tools, name); t != nil && kept[name] {
			targets, kept[name] = append(targets, t), false
		}
	}
	for _, t := range targets {
		tools = append(tools, model.Tool{Name: t.Name, Description: t.Definition.Text("description"), Schema: t.Definition.Get("inputSchema")})
	}
	return tools
}

// best returns the tools to add for a question, or nil if all are offered.
func (t *turn) best(ctx context.Context, question string) (names []string) {
	if t.tools.has(call.SearchTool) {
		for _, target := range t.Gateway.Rank(ctx, t.Caller, text.Head(question, rankedChars), bestTools) {
			names = append(names, target.Name)
		}
	}
	return names
}

// found returns the tools that the result of c defines, if c is a search.
func found(c model.Call, result call.Result) (names []string) {
	if c.Name != call.SearchTool {
		return nil
	}
	for _, encoded := range rawjson.AsArray(rawjson.AsObject(rawjson.Value(call.Text(result))).Get("tools")) {
		if hit := rawjson.AsObject(encoded); hit.Has("inputSchema") {
			names = append(names, hit.Text("name"))
		}
	}
	return names
}
