package agent

import (
	"context"
	"slices"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/catalog"
	"github.com/patchbay/patchbay/internal/model"
	"github.com/patchbay/patchbay/tool"
)

// A toolset is what the model is offered for one question.
type toolset struct {
	catalog      *catalog.Catalog
	instructions string
	offered      []model.Tool
}

func (t *turn) offer(ctx context.Context) *toolset {
	c := t.Gateway.Catalog(ctx, t.Caller)
	s := &toolset{catalog: c, instructions: t.Gateway.Instructions(t.Caller, c)}
	for _, target := range c.Tools {
		s.offered = append(s.offered, model.Tool{Name: target.Name, Description: target.Definition.Text("description"), Schema: target.Definition.Get("inputSchema")})
	}
	return s
}

func (s *toolset) offers(name string) bool {
	return slices.ContainsFunc(s.offered, func(t model.Tool) bool { return t.Name == name })
}

func (s *toolset) reads(name string) bool {
	target := s.catalog.Find(call.Tools, name)
	return target != nil && target.Class == tool.Read
}
