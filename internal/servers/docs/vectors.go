package docs

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/search"
	"github.com/patchbay/patchbay/internal/servers/docs/passage"
	"github.com/patchbay/patchbay/internal/text"
)

// embedBatch is how many passages are sent, and then saved, at a time.
const embedBatch = 32

// meaningOf returns the text whose vector stands for a passage.
func meaningOf(p passage.Passage) string { return strings.TrimSpace(p.Heading + "\n" + p.Text) }

// meaningKey names a vector by its text, so that moving a file, or editing another part of it, costs no request.
func meaningKey(p passage.Passage) int64 {
	sum := sha256.Sum256([]byte(meaningOf(p)))
	return int64(binary.LittleEndian.Uint64(sum[:]))
}

func (d *server) embedQuery(ctx context.Context, query string) ([]float32, error) {
	vectors, err := d.embedder.Embed(ctx, []string{query})
	if err != nil {
		return nil, err
	}
	return vectors[0], nil
}

// embedAll gets the vectors that are missing. A failure of the endpoint goes
// into the status, since words can still be searched.
func (d *server) embedAll(ctx context.Context, x index, p *pass) error {
	var missing []int
	var id int
	err := each(ctx, x, "SELECT min(id) FROM passages WHERE meaning NOT IN (SELECT meaning FROM vectors) GROUP BY meaning ORDER BY 1",
		nil, into{&id}, func() { missing = append(missing, id) })
	if err != nil {
		return err
	}
	done, failures := 0, 0
	for batch := range slices.Chunk(missing, embedBatch) {
		p.change(func(s *status) {
			s.activity = fmt.Sprintf("embedded %d of %s", done, text.Count(len(missing), "passage"))
		})
		keys, texts, err := x.meanings(ctx, batch)
		if err != nil {
			return err
		}
		vectors, err := d.embedder.Embed(ctx, texts)
		if err != nil {
			p.change(func(s *status) { s.embedErr = err })
			// One batch may hold a text that the model refuses. Several in a row mean the endpoint.
			if failures++; failures == 3 {
				break
			}
			continue
		}
		if err := x.saveVectors(ctx, keys, vectors); err != nil {
			return err
		}
		done, failures = done+len(batch), 0
		p.change(func(s *status) { s.steps += len(batch) })
	}
	return ctx.Err()
}

// meanings returns the key and text of each passage that still exists.
func (x index) meanings(ctx context.Context, ids []int) (keys []int64, texts []string, err error) {
	var p passage.Passage
	err = each(ctx, x, "SELECT heading, text FROM passages WHERE id IN (SELECT value FROM json_each(?))", []any{string(rawjson.Of(ids))},
		into{&p.Heading, &p.Text}, func() { keys, texts = append(keys, meaningKey(p)), append(texts, meaningOf(p)) })
	return keys, texts, err
}

func (x index) saveVectors(ctx context.Context, keys []int64, vectors [][]float32) error {
	return x.write(ctx, func(w *writer) {
		for i, vector := range vectors {
			data, _ := binary.Append(nil, binary.LittleEndian, vector)
			w.exec("INSERT OR REPLACE INTO vectors VALUES (?, ?)", keys[i], data)
		}
	})
}

func (x index) dropUnusedVectors(ctx context.Context) error {
	return x.write(ctx, func(w *writer) { w.exec("DELETE FROM vectors WHERE meaning NOT IN (SELECT meaning FROM passages)") })
}

// byMeaning ranks passages by their vectors, which it reads one at a time so that memory stays flat.
func byMeaning(ctx context.Context, tx *sql.Tx, query []float32) ([]search.Hit, error) {
	var (
		ranking  []search.Hit
		id       int
		data     sql.RawBytes
		mismatch error
	)
	err := each(ctx, tx, "SELECT id, vector FROM passages CROSS JOIN vectors USING (meaning)", nil, into{&id, &data}, func() {
		if len(data) != 4*len(query) {
			mismatch = fmt.Errorf("it holds vectors of %d numbers, and the embeddings model now gives %d", len(data)/4, len(query))
			return
		}
		var dot float32
		for i, x := range query {
			dot += x * math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
		}
		if dot > 0 {
			ranking = append(ranking, search.Hit{Doc: id, Score: float64(dot)})
		}
	})
	slices.SortFunc(ranking, func(a, b search.Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Doc, b.Doc)) })
	return ranking[:min(len(ranking), search.FuseDepth)], cmp.Or(err, mismatch)
}
