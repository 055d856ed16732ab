package githubtest

import (
	"maps"
	"net/http"
	"slices"
	"strings"
)

// maxResults is how many of a search's matches GitHub lets a client page through.
const maxResults = 1000

// parse returns the repositories that a search looks in, and its other terms.
// Several places are alternatives.
func (a *API) parse(r *http.Request) (repos []*repository, terms []string) {
	var places []string
	for term := range strings.FieldsSeq(strings.ToLower(r.URL.Query().Get("q"))) {
		switch key, value, _ := strings.Cut(term, ":"); key {
		case "repo", "org", "user":
			places = append(places, value+"/")
		case "(", "or", ")":
		default:
			terms = append(terms, term)
		}
	}
	return slices.DeleteFunc(a.visible(r), func(repo *repository) bool {
		return places != nil && !slices.ContainsFunc(places, func(place string) bool { return strings.HasPrefix(repo.name+"/", place) })
	}), terms
}

func (i *issue) matches(term string) bool {
	switch term {
	case "is:issue":
		return i.head == ""
	case "is:pr", "is:pull-request":
		return i.head != ""
	}
	label, isLabel := strings.CutPrefix(term, "label:")
	return term == "is:"+i.State || isLabel && slices.Contains(i.Labels, label) || strings.Contains(strings.ToLower(i.Title), term)
}

func (a *API) searchIssues(w http.ResponseWriter, r *http.Request) {
	repos, terms := a.parse(r)
	var found []*issue
	for _, repo := range repos {
		for _, i := range repo.issues {
			if !slices.ContainsFunc(terms, func(term string) bool { return !i.matches(term) }) {
				found = append(found, i)
			}
		}
	}
	results(w, r, found, (*issue).asIssue)
}

func (a *API) searchCode(w http.ResponseWriter, r *http.Request) {
	repos, terms := a.parse(r)
	var found []object
	for _, repo := range repos {
		for _, path := range slices.Sorted(maps.Keys(repo.files)) {
			if content := repo.files[path]; strings.Contains(content, strings.Join(terms, " ")) {
				hit := object{"path": path, "repository": object{"full_name": repo.name}}
				if strings.Contains(r.Header.Get("Accept"), "text-match") {
					hit["text_matches"] = []object{{"fragment": strings.TrimSpace(content)}}
				}
				found = append(found, hit)
			}
		}
	}
	results(w, r, found, asIs)
}

func results[T any](w http.ResponseWriter, r *http.Request, found []T, format func(T) object) {
	items := page(w, r, found[:min(len(found), maxResults)], format)
	reply(w, http.StatusOK, object{"total_count": len(found), "incomplete_results": false, "items": items})
}
