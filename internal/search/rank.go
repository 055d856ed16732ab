package search

import (
	"cmp"
	"slices"
)

// A Hit is a document that matched. Scores compare only within one ranking.
type Hit struct {
	Doc   int
	Score float64
}

// byRank puts higher scores first, and earlier documents first among equals.
func byRank(a, b Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Doc, b.Doc)) }

// best returns the top limit of the kept documents that score above 0. It asks
// keep only about documents that could still be among them.
func best(scores []float64, limit int, keep func(doc int) bool) []Hit {
	if limit <= 0 {
		return nil
	}
	var hits []Hit
	floor := 0.0
	for doc, score := range scores {
		if !(score > floor) || keep != nil && !keep(doc) {
			continue
		}
		if hits = append(hits, Hit{doc, score}); len(hits)/2 >= limit {
			hits = top(hits, limit)
			floor = hits[limit-1].Score
		}
	}
	return top(hits, limit)
}

func top(hits []Hit, limit int) []Hit {
	slices.SortFunc(hits, byRank)
	return hits[:min(len(hits), limit)]
}

// Nearest returns up to limit documents whose vectors point most nearly the way
// of query, best first. Vectors have length 1; one that is missing or of another
// size never matches. If keep is not nil, it says which documents may be returned.
func Nearest(vectors [][]float32, query []float32, limit int, keep func(doc int) bool) []Hit {
	scores := make([]float64, len(vectors))
	for doc, vector := range vectors {
		if len(vector) != len(query) {
			continue
		}
		var dot float32
		for i, x := range vector {
			dot += x * query[i]
		}
		scores[doc] = float64(dot)
	}
	return best(scores, limit, keep)
}

// FuseDepth is how many hits of each ranking are worth giving to [Fuse].
const FuseDepth = 100

// Fuse merges rankings into one of up to limit hits. It goes by reciprocal rank,
// since scores by words and by vectors share no scale.
func Fuse(limit int, rankings ...[]Hit) []Hit {
	// Small, so that first place in one ranking beats a middling place in both.
	const damping = 10
	scores := map[int]float64{}
	for _, ranking := range rankings {
		for rank, hit := range ranking {
			scores[hit.Doc] += 1 / float64(damping+rank)
		}
	}
	hits := make([]Hit, 0, len(scores))
	for doc, score := range scores {
		hits = append(hits, Hit{doc, score})
	}
	return top(hits, limit)
}
