package text

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	maxSuggestions = 3
	maxNameLength  = 200 // longer input is no typo, and costs quadratic time
)

// Nearest returns up to three of known that name may be a slip for, best first:
// those a few edits away, and those that contain it.
func Nearest(name string, known []string) []string {
	type match struct {
		name     string
		distance int
	}
	want := fold(Head(name, maxNameLength))
	var matches []match
	for _, k := range known {
		have := fold(k)
		d := levenshtein.ComputeDistance(want, have)
		contains := min(len(want), len(have)) >= 3 && (strings.Contains(have, want) || strings.Contains(want, have))
		if contains || d <= max(min(2, len(want)/2), len(want)/3) {
			matches = append(matches, match{k, d})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(a.distance, b.distance) })
	var names []string
	for _, m := range matches[:min(len(matches), maxSuggestions)] {
		names = append(names, m.name)
	}
	return names
}

// Misspelt returns the one of known that name is all but certainly a typo of,
// or "". It is stricter than [Nearest], for where a wrong guess refuses input.
func Misspelt(name string, known []string) string {
	want := fold(Head(name, maxNameLength))
	best, limit := "", min(2, len(want)/4)
	for _, k := range known {
		have := fold(k)
		d := levenshtein.ComputeDistance(want, have)
		if d == 2 && sameLetters(want, have) {
			d = 1 // two neighbours swapped
		}
		if d <= limit {
			best, limit = k, d-1
		}
	}
	return best
}

// Suggest returns " Did you mean a or b?" for the [Nearest] names, or "".
func Suggest(name string, known []string) string {
	names := Nearest(name, known)
	if len(names) == 0 {
		return ""
	}
	return " Did you mean " + List(names, "or") + "?"
}

// fold removes the differences between snake_case, kebab-case and camelCase.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("_-. ", r) {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

func sameLetters(a, b string) bool {
	x, y := []byte(a), []byte(b)
	slices.Sort(x)
	slices.Sort(y)
	return slices.Equal(x, y)
}
