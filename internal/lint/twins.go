package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/search"
)

// likeness is the percentage of their terms that near-identical descriptions share.
const likeness = 80

func (l *linter) names() {
	punctuation := strings.NewReplacer("_", "", "-", "", ".", "", " ", "")
	taken, first := map[string]bool{}, map[string]string{}
	for _, t := range l.tools {
		if t.name == "" {
			continue
		}
		folded := strings.ToLower(punctuation.Replace(t.name))
		if taken[t.name] {
			t.report(Error, "duplicate-name", "An earlier tool has the same name, so only one of them can be called.", "Rename one.")
		} else if other, ok := first[folded]; ok {
			t.report(Advice, "near-identical", fmt.Sprintf("Its name differs from %s only in case or punctuation.", other), "Rename one, or merge the two.")
		}
		taken[t.name], first[folded] = true, cmp.Or(first[folded], t.name)
	}
}

// twins finds tools described almost as an earlier one is. Two such must share
// one of the few rarest terms of each, which spares comparing every pair.
func (l *linter) twins() {
	terms, uses := make([][]string, len(l.tools)), map[string]int{}
	for i, t := range l.tools {
		terms[i] = search.TermSet(t.description)
		for _, term := range terms[i] {
			uses[term]++
		}
	}
	earlier := map[string][]int{}
	for i, t := range l.tools {
		rarest := slices.SortedStableFunc(slices.Values(terms[i]), func(a, b string) int { return cmp.Compare(uses[a], uses[b]) })
		rarest = rarest[:min(len(rarest), len(rarest)*(100-likeness)/100+1)]
		twin := func(j int) bool { return l.tools[j].name != t.name && alike(terms[i], terms[j]) }
		found := false
		for _, term := range rarest {
			if at := slices.IndexFunc(earlier[term], twin); at >= 0 && !found {
				found = true
				t.report(Advice, "near-identical", fmt.Sprintf("Its description is almost that of %s.", l.tools[earlier[term][at]].label),
					"Say in each when to use it rather than the other, or merge the two.")
			}
			earlier[term] = append(earlier[term], i)
		}
	}
}

// alike compares two sorted sets.
func alike(a, b []string) bool {
	shared := 0
	for _, term := range a {
		if _, ok := slices.BinarySearch(b, term); ok {
			shared++
		}
	}
	return shared*100 >= (len(a)+len(b)-shared)*likeness
}
