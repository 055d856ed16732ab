// Package search ranks documents for a query, by their words with BM25F and,
// given vectors, by their meaning too. It needs no model and no network.
package search

import (
	"iter"
	"math"
	"slices"
	"strings"
)

// The constants of BM25.
const (
	saturation   = 1.2 // k1: how slowly repeats of a term stop counting
	lengthEffect = 0.6 // b: how much a long field dilutes its terms
)

// An Index ranks a fixed set of documents, which it knows by their numbers from
// 0. It keeps none of their text, and is safe for concurrent use.
type Index struct {
	size     int
	ids      map[string]int32
	postings [][]posting // by term id, in the order of documents
}

// A posting holds how strongly one document is about one term, from 0 to 1.
type posting struct {
	doc      int32
	strength float32
}

// NewIndex indexes docs. Each is a list of fields, such as a title and a body,
// and a word counts as much as its field's weight.
func NewIndex(weights []float64, docs iter.Seq[[]string]) *Index {
	x := &Index{ids: map[string]int32{}}
	idOf := x.interner()
	var fields [][]int32 // len(weights) for each document
	totals := make([]float64, len(weights))
	var scratch []int32
	for doc := range docs {
		for f := range weights {
			scratch = scratch[:0]
			for word := range Words(doc[f]) {
				if id := idOf(word); id >= 0 {
					scratch = append(scratch, id)
				}
			}
			fields = append(fields, slices.Clone(scratch))
			totals[f] += float64(len(scratch))
		}
		x.size++
	}

	x.postings = make([][]posting, len(x.ids))
	for i, ids := range fields {
		doc, f := int32(i/len(weights)), i%len(weights)
		relativeLength := float64(len(ids)*x.size) / totals[f]
		count := float32(weights[f] / (1 - lengthEffect + lengthEffect*relativeLength))
		for _, id := range ids {
			if list := x.postings[id]; len(list) > 0 && list[len(list)-1].doc == doc {
				list[len(list)-1].strength += count
			} else {
				x.postings[id] = append(list, posting{doc, count})
			}
		}
	}
	for _, list := range x.postings {
		for i, p := range list {
			list[i].strength = p.strength / (p.strength + saturation)
		}
	}
	return x
}

// interner returns a function that gives the id of a word's term, or -1 if it
// has none. Stemming is the costly step, so it stems each spelling once.
func (x *Index) interner() func(word string) int32 {
	seen := map[string]int32{}
	return func(word string) int32 {
		if id, ok := seen[word]; ok {
			return id
		}
		word = strings.Clone(word)
		term := Term(word)
		id, ok := x.ids[term]
		if term == "" {
			id = -1
		} else if !ok {
			id = int32(len(x.ids))
			x.ids[term] = id
		}
		seen[word] = id
		return id
	}
}

// Search returns up to limit documents that share a term with query, best first.
// If keep is not nil, it says which documents may be returned.
func (x *Index) Search(query string, limit int, keep func(doc int) bool) []Hit {
	var concepts []concept
	for _, term := range TermSet(query) {
		concepts = append(concepts, concept{{term, 1}})
	}
	return best(x.score(concepts), limit, keep)
}

// A concept is a term of a query, followed by others that may stand for it.
type concept []variant

type variant struct {
	term   string
	weight float32
}

// score counts each concept once for a document, by its best variant there.
func (x *Index) score(concepts []concept) []float64 {
	scores, counted := make([]float64, x.size), make([]float32, x.size)
	for _, c := range concepts {
		// A rare stand-in says no more than the word that the user chose.
		ceiling := x.rarity(x.postingsOf(c[0].term))
		for _, v := range c {
			list := x.postingsOf(v.term)
			weight := v.weight * min(x.rarity(list), ceiling)
			for _, p := range list {
				if score := weight * p.strength; score > counted[p.doc] {
					scores[p.doc] += float64(score) - float64(counted[p.doc])
					counted[p.doc] = score
				}
			}
		}
		clear(counted)
	}
	return scores
}

func (x *Index) postingsOf(term string) []posting {
	if id, ok := x.ids[term]; ok {
		return x.postings[id]
	}
	return nil
}

func (x *Index) rarity(list []posting) float32 {
	return float32(math.Log(1 + (float64(x.size-len(list))+0.5)/(float64(len(list))+0.5)))
}
