package docs

import (
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/search"
)

const maxCachedTerms = 1 << 18

// A termCache holds the term of each spelling, since stemming is the costly step of indexing.
type termCache map[string]string

// of returns the terms of text between spaces. SQLite only splits them again:
// its own tokenizers cannot cut Chinese into words.
func (c termCache) of(text string) string {
	if len(c) > maxCachedTerms {
		clear(c)
	}
	var terms strings.Builder
	terms.Grow(len(text))
	for word := range search.Words(text) {
		term, ok := c[word]
		if !ok {
			word = strings.Clone(word)
			term = search.Term(word)
			c[word] = term
		}
		if term != "" {
			terms.WriteString(term)
			terms.WriteByte(' ')
		}
	}
	return terms.String()
}

// phrases returns each term of a query once, quoted so that FTS5 takes none for an operator.
func phrases(query string) []string {
	terms := search.Terms(query)
	for i, term := range terms {
		terms[i] = `"` + strings.ReplaceAll(term, `"`, `""`) + `"`
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}
