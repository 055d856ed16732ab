// Package docs is the built-in server that finds passages in the user's documents.
//
// The index is a SQLite file in the cache, which every process with the same
// options shares. Each search first compares it with the folders and reads what
// has changed, so nothing watches files and nothing runs until a call.
package docs

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/confine"
	"github.com/patchbay/patchbay/internal/embed"
	"github.com/patchbay/patchbay/tool"
)

// patience is how long a search waits for indexing. Hosts give up after a minute.
const patience = 40 * time.Second

// Options configure the server.
type Options struct {
	// Roots are the folders of documents. Hide adds globs to the credentials that are hidden by default.
	Roots, Hide []string
	// Private are Patchbay's own config file and state folders, which are never indexed.
	Private []string
	// Embeddings, if not nil, makes searches rank by meaning as well as by words.
	Embeddings *config.Embeddings
	// CacheDir is the folder that keeps the index.
	CacheDir string
}

type server struct {
	space    *confine.Space
	embedder *embed.Client // nil without embeddings
	file     string        // of the index
	indexer  indexer
}

// New returns the server. It touches no file until the first search.
func New(opts Options) (*tool.Server, error) {
	space, err := confine.New(confine.Options{Roots: opts.Roots, Hide: opts.Hide, Private: opts.Private})
	if err != nil {
		return nil, err
	}
	d, model := &server{space: space}, ""
	if opts.Embeddings != nil {
		if err := opts.Embeddings.Check(); err != nil {
			return nil, fmt.Errorf("embeddings cannot be used: %w", err)
		}
		d.embedder = embed.New(opts.Embeddings)
		model = d.embedder.ID()
	}
	// Servers that may see different files never share an index.
	key := sha256.Sum256(fmt.Appendf(nil, "%d %q %q %q %q", indexFormat, space.Roots(), opts.Hide, opts.Private, model))
	d.file = filepath.Join(opts.CacheDir, fmt.Sprintf("%x.db", key[:12]))
	d.indexer.update = d.update

	s := tool.NewServer("docs", "Searches the documents in "+strings.Join(space.Roots(), ", ")+". Cite the file and place of what you use.")
	s.OnClose(d.indexer.close)
	tool.Add(s, tool.Spec{
		Name: "search",
		Description: "Search the user's documents (Markdown, text, HTML, PDF, Word) and return the best passages, each with its file, heading and line or page. " +
			"Use it to learn what a policy, manual or note says.",
		ReadOnly: true,
	}, d.search)
	return s, nil
}

type searchArgs struct {
	Query  string `json:"query" jsonschema:"keywords or a question, in the documents' language" min:"1" max:"500"`
	Limit  int    `json:"limit" jsonschema:"most passages to return" default:"5" min:"1" max:"50"`
	Unread bool   `json:"unread,omitempty" jsonschema:"list all files that could not be read"`
}

// search makes the index again if the query meets damage in a part that no update reads.
func (d *server) search(ctx context.Context, in searchArgs) (string, error) {
	found, err := d.updateAndSearch(ctx, in)
	if damaged(err) {
		d.discardIndex()
		return d.updateAndSearch(ctx, in)
	}
	return found, err
}

func (d *server) updateAndSearch(ctx context.Context, in searchArgs) (string, error) {
	limit := patience
	if deadline, ok := ctx.Deadline(); ok {
		limit = min(limit, time.Until(deadline)*2/3)
	}
	waiting, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	q := query{text: in.Query}
	var (
		embedding sync.WaitGroup
		embedErr  error
	)
	if d.embedder != nil {
		embedding.Go(func() { q.vector, embedErr = d.embedQuery(waiting, in.Query) })
	}
	state, err := d.indexer.catchUp(waiting, func(steps int, activity string) { tool.Progress(ctx, float64(steps), 0, activity) })
	embedding.Wait()
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return "", err
	}
	state.embedErr = cmp.Or(state.embedErr, embedErr)
	keep := func(hit) bool { return true }
	if !state.complete {
		keep = d.unchanged
	}
	x, err := openIndex(ctx, d.file)
	if err != nil {
		return "", d.explain(err)
	}
	defer x.Close()
	hits, err := x.search(ctx, q, in.Limit, keep)
	if err != nil {
		return "", d.explain(err)
	}
	return d.report(hits, state, in.Unread), nil
}

// unchanged reports whether a hit's file is still as it was when it was indexed.
func (d *server) unchanged(h hit) bool {
	p, err := d.space.Resolve(h.file)
	return err == nil && stampOf(p.Abs).id == h.stamp
}
