package search

import (
	"maps"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// maxSchemaDepth is how far down a tool's arguments still say what it is for.
const maxSchemaDepth = 4

// A ToolIndex ranks MCP tools for a request. A tool is described in a few words,
// and seldom the user's, so it also matches loosely. It is safe for concurrent use.
type ToolIndex struct {
	index      *Index
	byName     map[string]int
	vocabulary vocabulary
}

// NewToolIndex indexes tool definitions, which it knows by their numbers from 0.
func NewToolIndex(definitions []rawjson.Value) *ToolIndex {
	x := &ToolIndex{byName: make(map[string]int, len(definitions))}
	// Name, description, argument names, and arguments' descriptions and values.
	x.index = NewIndex([]float64{2, 1, 0.5, 0.3}, func(yield func([]string) bool) {
		for i, raw := range definitions {
			def := rawjson.AsObject(raw)
			name := def.Text("name")
			x.byName[name] = i
			var args arguments
			args.read(def.Get("inputSchema"), maxSchemaDepth)
			if !yield([]string{name, def.Text("title") + " " + def.Text("description"), args.names.String(), args.text.String()}) {
				return
			}
		}
	})
	x.vocabulary = slices.Sorted(maps.Keys(x.index.ids))
	return x
}

// Search returns up to limit tools, best first; a tool's exact name puts it first.
// If keep is not nil, it says which tools may be returned.
func (x *ToolIndex) Search(request string, limit int, keep func(doc int) bool) []Hit {
	scores := x.index.score(x.vocabulary.concepts(request))
	if doc, ok := x.byName[strings.TrimSpace(request)]; ok {
		scores[doc] = slices.Max(scores) + 1
	}
	return best(scores, limit, keep)
}

type arguments struct{ names, text strings.Builder }

func (a *arguments) read(schema rawjson.Value, depth int) {
	if depth == 0 {
		return
	}
	for _, keyword := range rawjson.AsObject(schema) {
		switch keyword.Name {
		case "description":
			a.text.WriteString(rawjson.Unquote(keyword.Value) + " ")
		case "enum":
			for _, value := range rawjson.AsArray(keyword.Value) {
				a.text.WriteString(rawjson.Unquote(value) + " ")
			}
		case "properties", "$defs":
			for _, property := range rawjson.AsObject(keyword.Value) {
				a.names.WriteString(property.Name + " ")
				a.read(property.Value, depth-1)
			}
		case "items":
			a.read(keyword.Value, depth-1)
		case "anyOf", "oneOf", "allOf":
			for _, branch := range rawjson.AsArray(keyword.Value) {
				a.read(branch, depth-1)
			}
		}
	}
}
