package docs

import (
	"context"
	"database/sql"
	"strings"

	"github.com/patchbay/patchbay/internal/search"
	"github.com/patchbay/patchbay/internal/servers/docs/passage"
)

type query struct {
	text   string
	vector []float32 // nil to rank by words alone
}

// A hit is a passage that matched.
type hit struct {
	passage.Passage
	file, stamp string
}

// search returns the best passages that keep accepts.
func (x index) search(ctx context.Context, q query, limit int, keep func(hit) bool) ([]hit, error) {
	// In one snapshot, since another process may be writing.
	tx, err := x.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	defer tx.Rollback() //nolint:errcheck // It changed nothing.
	ranking, err := byWords(ctx, tx, q.text)
	if err == nil && q.vector != nil {
		var nearest []search.Hit
		nearest, err = byMeaning(ctx, tx, q.vector)
		ranking = search.Fuse(search.FuseDepth, ranking, nearest)
	}
	var hits []hit
	for i := 0; err == nil && i < len(ranking) && len(hits) < limit; i++ {
		var h hit
		err = tx.QueryRowContext(ctx, "SELECT file, stamp, place, heading, text FROM passages JOIN files ON name = file WHERE id = ?", ranking[i].Doc).
			Scan(&h.file, &h.stamp, &h.Place, &h.Heading, &h.Text)
		if err == nil && keep(h) {
			hits = append(hits, h)
		}
	}
	return hits, err
}

// byWords ranks with BM25. A word of a heading counts as three of the body, and one of the file's name as two.
func byWords(ctx context.Context, tx *sql.Tx, text string) (ranking []search.Hit, err error) {
	terms := phrases(text)
	if len(terms) == 0 {
		return nil, nil
	}
	var h search.Hit
	err = each(ctx, tx, "SELECT rowid, -bm25(terms, 2, 3, 1) AS score FROM terms WHERE terms MATCH ? ORDER BY score DESC LIMIT ?",
		[]any{strings.Join(terms, " OR "), search.FuseDepth}, into{&h.Doc, &h.Score}, func() { ranking = append(ranking, h) })
	return ranking, err
}
