package search

import (
	"slices"
	"strings"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// stopWords are English words that say nothing of a topic.
const stopWords = " a about also am an and any are as at be been being but by can could did do does for from had has have he her" +
	" his how i if in into is it its just ll m may me might my of on or our please re s shall she should so some t than that" +
	" the their them then there these they this those to us ve was we were what when where which while who whom why will" +
	" with would you your "

// Term returns the form in which one of [Words] is compared, which is the same
// for "Searching" and "searches". It returns "" for a word too common to count.
func Term(word string) string {
	word = fold(word)
	if word == "" || strings.Contains(stopWords, " "+word+" ") {
		return ""
	}
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}

// Terms returns the [Term] of each word of text that has one, in order.
func Terms(text string) []string {
	var terms []string
	for word := range Words(text) {
		if term := Term(word); term != "" {
			terms = append(terms, term)
		}
	}
	return terms
}

// TermSet returns the [Terms] of text, sorted and without repeats.
func TermSet(text string) []string {
	terms := Terms(text)
	slices.Sort(terms)
	return slices.Compact(terms)
}
