package catalog

import (
	"sync"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/glob"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/schema"
	"github.com/patchbay/patchbay/internal/wire"
)

func (c *Catalog) toolAdder() func(Source, *call.Target) bool {
	var of *config.Server
	var enabled, disabled, read glob.Set
	return func(source Source, t *call.Target) bool {
		if of != source.Config {
			of = source.Config
			enabled, disabled, read = glob.New(of.EnabledTools), glob.New(of.DisabledTools), glob.New(of.ReadTools)
		}
		in := func(set glob.Set) bool { return set.Match(t.Original) || set.Match(t.Name) }
		if of.EnabledTools != nil && !in(enabled) || in(disabled) {
			return false
		}
		describeTool(source, t, in(read))
		if t.Changed && source.Strict {
			c.Held = append(c.Held, t)
			return false
		}
		switch {
		case !source.Own:
			c.Tools, c.Served = append(c.Tools, t), append(c.Served, t)
		case call.IsSearchTool(t.Name):
			c.Searching = append(c.Searching, t)
		default:
			c.Tools = append(c.Tools, t)
		}
		return true
	}
}

func describeTool(source Source, t *call.Target, markedRead bool) {
	approved := source.Listing.Approved[t.Original]
	if t.Changed = approved != nil; t.Changed && call.ClassOf(t.Definition) < call.ClassOf(approved) {
		t.Definition = t.Definition.With("annotations", approved.Object("annotations").Value())
	}
	if markedRead {
		hints := t.Definition.Object("annotations").Without("destructiveHint").With("readOnlyHint", rawjson.Value("true"))
		t.Definition = t.Definition.With("annotations", hints.Value())
	}
	input := t.Definition.Get("inputSchema")
	if input.Kind() != '{' {
		input = rawjson.Value(`{"type":"object"}`)
	}
	t.Definition = t.Definition.With("inputSchema", schema.Portable(input))
	if output := t.Definition.Get("outputSchema"); output != nil {
		t.Definition = t.Definition.With("outputSchema", schema.Portable(output))
	}
	t.Class, t.PageChars = call.ClassOf(t.Definition), source.PageChars
	t.SelfPaged = source.SelfPaged != nil && source.SelfPaged(t.Original)
	t.Schema = sync.OnceValue(func() *schema.Schema { return schema.Compile(input) })
	t.Mirrors = sync.OnceValue(func() []wire.Mirror {
		mirrors, _ := wire.Mirrors(input) // invalid marks bind nobody
		return mirrors
	})
}
