// Package finder ranks tools for a request: by their words and, with an
// embeddings endpoint, by their meaning too.
package finder

import (
	"context"
	"strings"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/search"
)

// A Finder ranks a fixed list of tools, which it knows by their numbers from 0. It is safe for concurrent use.
type Finder struct {
	index *search.ToolIndex

	// The rest is set only with embeddings.
	vectors      *Vectors
	names, texts []string
}

// New indexes tool definitions. If vectors is nil, they are ranked by words alone.
func New(definitions []rawjson.Value, vectors *Vectors) *Finder {
	f := &Finder{index: search.NewToolIndex(definitions), vectors: vectors}
	if vectors != nil {
		for _, raw := range definitions {
			definition := rawjson.AsObject(raw)
			name := definition.Text("name")
			f.names, f.texts = append(f.names, name), append(f.texts, name+": "+definition.Text("description"))
		}
	}
	return f
}

// Find returns up to limit tools, best first; a tool's exact name puts it first.
// If keep is not nil, it says which may be returned. An error is that of the
// embeddings endpoint, and comes with the ranking by words alone.
func (f *Finder) Find(ctx context.Context, request string, limit int, keep func(tool int) bool) ([]search.Hit, error) {
	if f.vectors == nil {
		return f.index.Search(request, limit, keep), nil
	}
	depth := max(limit, search.FuseDepth)
	byWords := f.index.Search(request, depth, keep)
	first := byWords[:min(limit, len(byWords))]
	if len(first) > 0 && f.names[first[0].Doc] == strings.TrimSpace(request) {
		return first, nil
	}
	query, tools, err := f.vectors.of(ctx, request, f.texts)
	if err != nil {
		return first, err
	}
	return search.Fuse(limit, byWords, search.Nearest(tools, query, depth, keep)), nil
}
