// Package eval scores how often the right tool is chosen for a request. It runs no tool.
package eval

import (
	"context"
	"fmt"
	"slices"
)

// Depth is how many choices count towards [Report.HitAt5].
const Depth = 5

// A Chooser returns the names of tools for a request, best first.
type Chooser func(ctx context.Context, query string) ([]string, error)

// A Report gives the fractions of cases with a right tool first, and in the first five.
type Report struct {
	Cases  int     `json:"cases"`
	HitAt1 float64 `json:"hit_at_1"`
	HitAt5 float64 `json:"hit_at_5"`
	Misses []Miss  `json:"misses"`
}

// A Miss is a case whose first choice was wrong.
type Miss struct {
	Case
	Chosen []string `json:"chosen"`
	// Rank is the place of the first right tool in Chosen, from 1, or 0 if it has none.
	Rank int `json:"rank"`
}

// Run scores choose on the cases, in order. If it fails, the report covers the
// cases before the failure.
func Run(ctx context.Context, cases []Case, choose Chooser) (Report, error) {
	var r Report
	var first, found float64
	for _, c := range cases {
		chosen, err := choose(ctx, c.Query)
		if err != nil {
			return r, fmt.Errorf("case %d of %d failed: %w", r.Cases+1, len(cases), err)
		}
		chosen = chosen[:min(len(chosen), Depth)]
		rank := 1 + slices.IndexFunc(chosen, func(name string) bool { return slices.Contains(c.Tools, name) })
		if rank > 0 {
			found++
		}
		if rank == 1 {
			first++
		} else {
			r.Misses = append(r.Misses, Miss{c, chosen, rank})
		}
		r.Cases++
		r.HitAt1, r.HitAt5 = first/float64(r.Cases), found/float64(r.Cases)
	}
	return r, nil
}
