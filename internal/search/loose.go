package search

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

// How much each kind of match counts, against 1 for the user's own word.
const (
	synonymWeight = 0.6
	prefixWeight  = 0.5
	asideWeight   = 0.3
)

const (
	minPrefixBytes = 4
	maxRequestSize = 8 << 10 // what a longer request wants is said by then
)

// asides are words with which people ask for a thing, whatever it is.
const asides = "able additionally all assist assistance based detail give good great hello help here hey hi including" +
	" information interested kindly know let like more most need no not now other out possible provide really" +
	" specific such tell thank up use very want well"

// synonyms has one group of words on each line. A word may be in several.
//
//go:embed synonyms.txt
var synonyms string

var (
	asideTerms = sync.OnceValue(func() []string { return TermSet(asides) })
	thesaurus  = sync.OnceValue(func() map[string][]string {
		groups := map[string][]string{}
		for line := range strings.Lines(synonyms) {
			group := Terms(line)
			for _, term := range group {
				groups[term] = append(groups[term], group...)
			}
		}
		return groups
	})
)

// A vocabulary is the terms of an index, sorted.
type vocabulary []string

// concepts reads a request loosely: "folder" also finds "directory", and
// "crypto" and "cryptocurrency" find each other.
func (v vocabulary) concepts(request string) []concept {
	var concepts []concept
	for _, term := range TermSet(request[:min(len(request), maxRequestSize)]) {
		if term[0] <= '9' { // a number is most often an argument's value
			concepts = append(concepts, concept{{term, asideWeight}})
			continue
		}
		weight := float32(1)
		if slices.Contains(asideTerms(), term) {
			weight = asideWeight
		}
		c := concept{{term, weight}}
		add := func(others []string, share float32) {
			for _, other := range others {
				if other != term {
					c = append(c, variant{other, weight * share})
				}
			}
		}
		add(thesaurus()[term], synonymWeight)
		add(v.sharingPrefix(term), prefixWeight)
		concepts = append(concepts, c)
	}
	return concepts
}

// sharingPrefix returns the terms that term starts with, and that start with it.
func (v vocabulary) sharingPrefix(term string) (terms []string) {
	if len(term) < minPrefixBytes {
		return nil
	}
	for n := minPrefixBytes; n < len(term); n++ {
		if _, ok := slices.BinarySearch(v, term[:n]); ok {
			terms = append(terms, term[:n])
		}
	}
	for i, _ := slices.BinarySearch(v, term); i < len(v) && strings.HasPrefix(v[i], term); i++ {
		terms = append(terms, v[i])
	}
	return terms
}
