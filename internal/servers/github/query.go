package github

import (
	"slices"
	"strings"

	"github.com/patchbay/patchbay/tool"
)

// qualifier returns the search term for r. GitHub's user: matches organizations too.
func (r repo) qualifier() string {
	if r.Repo == anyRepo {
		return "user:" + r.Owner
	}
	return "repo:" + r.String()
}

// confine splits a search into the places in scope that it is to look in, and
// the rest, which can only narrow it. Filtering the results would not do, since
// their count would still tell of other repositories.
func (s scope) confine(query string) (rest string, places scope, err error) {
	if s == nil {
		return query, nil, nil
	}
	var words []string
	for word := range strings.FieldsSeq(query) {
		key, value, _ := strings.Cut(word, ":")
		switch {
		case slices.Contains(strings.FieldsFunc(word, isGrouping), "OR"):
			return "", nil, &tool.Error{What: "OR cannot be used here", Why: "it would reach outside `repos`", Next: "Search for each alternative in turn."}
		case !namesPlace(word):
			words = append(words, word)
			continue
		}
		place := parseRepo(strings.Trim(value, `"`))
		if !slices.Contains(placeKeys(), strings.ToLower(key)) || !place.isPattern() {
			return "", nil, &tool.Error{What: word + " cannot be used here", Why: "`repos` confines searches", Next: "Name a place plainly, as in repo:acme/app or org:acme."}
		}
		inside := s.within(place)
		if len(inside) == 0 {
			return "", nil, s.refusal(place.String())
		}
		places = append(places, inside...)
	}
	if places == nil {
		places = s
	}
	return strings.Join(words, " "), places, nil
}

func placeKeys() []string { return []string{"repo", "org", "user", "owner"} }

func isGrouping(r rune) bool { return strings.ContainsRune(`()"`, r) }

// namesPlace reports whether a word holds a qualifier that says where to look.
func namesPlace(word string) bool {
	return slices.ContainsFunc(placeKeys(), func(key string) bool { return strings.Contains(strings.ToLower(word), key+":") })
}
