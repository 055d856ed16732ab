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
	err := each(ctx, x, "SELECT min(id) FROM passages WHERE meaning NOT IN (SELECT meaning FROM vectors) GROUP BY meaning",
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
			scale, data := quantize(vector)
			w.exec("INSERT OR REPLACE INTO vectors VALUES (NULL, ?, ?, ?)", keys[i], scale, data)
		}
	})
}

func (x index) dropUnusedVectors(ctx context.Context) error {
	return x.write(ctx, func(w *writer) { w.exec("DELETE FROM vectors WHERE meaning NOT IN (SELECT meaning FROM passages)") })
}

// quantize returns a vector as signed bytes and their unit. That is a quarter as
// much to read in each search, and moves a cosine by less than 0.01.
func quantize(vector []float32) (scale float64, data []byte) {
	for _, x := range vector {
		scale = max(scale, math.Abs(float64(x))/127)
	}
	data = make([]byte, len(vector))
	for i, x := range vector {
		if x != 0 {
			data[i] = byte(int8(math.Round(float64(x) / scale)))
		}
	}
	return scale, data
}

// dot multiplies a quantized vector with one of the same length.
func dot(scale float64, data []byte, vector []float32) float64 {
	var sum float32
	for i, x := range vector[:len(data)] {
		sum += x * float32(int8(data[i]))
	}
	return float64(sum) * scale
}

// byMeaning ranks passages by their vectors, which it reads one at a time and does not keep.
func byMeaning(ctx context.Context, tx *sql.Tx, query []float32) (ranking []search.Hit, err error) {
	var (
		near     []search.Hit // of vectors
		id       int
		scale    float64
		data     sql.RawBytes
		mismatch error
	)
	err = each(ctx, tx, "SELECT id, scale, vector FROM vectors", nil, into{&id, &scale, &data}, func() {
		if len(data) != len(query) {
			mismatch = fmt.Errorf("it holds vectors of %d numbers, and the embeddings model now gives %d", len(data), len(query))
		} else if score := dot(scale, data, query); score > 0 {
			near = append(near, search.Hit{Doc: id, Score: score})
		}
	})
	err = cmp.Or(err, mismatch)
	slices.SortFunc(near, func(a, b search.Hit) int { return cmp.Compare(b.Score, a.Score) })
	for i := 0; err == nil && i < len(near) && len(ranking) < search.FuseDepth; i++ {
		err = each(ctx, tx, "SELECT p.id FROM vectors v JOIN passages p USING (meaning) WHERE v.id = ? LIMIT ?", []any{near[i].Doc, search.FuseDepth},
			into{&id}, func() { ranking = append(ranking, search.Hit{Doc: id, Score: near[i].Score}) })
	}
	return ranking, err
}
