// Package githubtest is a stand-in for GitHub's REST API, for tests. It has the
// paths, fields, paging and errors of GitHub's published description, against
// which the GitHub server's tests check it.
//
// It holds three repositories:
//
//	acme/app     250 open issues, 30 open pull requests, 5 closed issues, and files
//	acme/secret  private, with one issue
//	other/tools  1,200 open issues and 130 open pull requests
//
// acme/old is the former name of acme/app.
package githubtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
)

// Token is the one token that the API accepts. Requests without any see what is public.
const Token = "test-token-for-the-stand-in"

// object is JSON that is only sent.
type object = map[string]any

// An API is an [http.Handler]. It is safe for concurrent use.
type API struct {
	mux   *http.ServeMux
	mu    sync.Mutex
	repos []*repository
}

// New returns the API with its repositories in their first state.
func New() *API {
	a := &API{mux: http.NewServeMux(), repos: repositories()}
	a.mux.HandleFunc("GET /user/repos", a.listRepos)
	a.mux.HandleFunc("GET /search/issues", a.searchIssues)
	a.mux.HandleFunc("GET /search/code", a.searchCode)
	a.mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { notFound(w) })
	for route, serve := range map[string]func(*repository, http.ResponseWriter, *http.Request){
		"GET ":                           (*repository).get,
		"GET /contents/{path...}":        (*repository).contents,
		"GET /commits":                   (*repository).commits,
		"GET /commits/{sha}/check-runs":  (*repository).checkRuns,
		"GET /commits/{sha}/status":      (*repository).status,
		"GET /issues":                    (*repository).listIssues,
		"POST /issues":                   (*repository).createIssue,
		"GET /pulls":                     (*repository).listPulls,
		"POST /pulls":                    (*repository).createPull,
		"GET /issues/{number}":           numbered((*issue).get),
		"PATCH /issues/{number}":         numbered((*issue).update),
		"GET /issues/{number}/comments":  numbered((*issue).listComments),
		"POST /issues/{number}/comments": numbered((*issue).addComment),
		"GET /pulls/{number}":            numbered((*issue).getPull),
		"GET /pulls/{number}/files":      numbered((*issue).listFiles),
		"GET /pulls/{number}/reviews":    numbered((*issue).listReviews),
		"GET /pulls/{number}/comments":   numbered((*issue).listLineComments),
	} {
		a.mux.HandleFunc(strings.Replace(route, " ", " /repos/{owner}/{repo}", 1), func(w http.ResponseWriter, r *http.Request) {
			for _, repo := range a.visible(r) {
				if strings.EqualFold(repo.name, r.PathValue("owner")+"/"+r.PathValue("repo")) {
					serve(repo, w, r)
					return
				}
			}
			notFound(w)
		})
	}
	return a
}

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	needsUser := r.Method != http.MethodGet || r.URL.Path == "/user/repos" || r.URL.Path == "/search/code"
	switch rest, moved := strings.CutPrefix(r.URL.RequestURI(), "/repos/acme/old/"); {
	case r.Header.Get("Authorization") != "" && !signedIn(r):
		Refuse(w, http.StatusUnauthorized, "Bad credentials")
	case needsUser && !signedIn(r):
		Refuse(w, http.StatusUnauthorized, "Requires authentication")
	case moved:
		w.Header().Set("Location", "http://"+r.Host+"/repos/acme/app/"+rest)
		Refuse(w, http.StatusMovedPermanently, "Moved Permanently")
	default:
		a.mux.ServeHTTP(w, r)
	}
}

func signedIn(r *http.Request) bool { return r.Header.Get("Authorization") == "Bearer "+Token }

func (a *API) visible(r *http.Request) (repos []*repository) {
	for _, repo := range a.repos {
		if !repo.private || signedIn(r) {
			repos = append(repos, repo)
		}
	}
	return repos
}

func numbered(serve func(*issue, http.ResponseWriter, *http.Request)) func(*repository, http.ResponseWriter, *http.Request) {
	return func(repo *repository, w http.ResponseWriter, r *http.Request) {
		n, _ := strconv.Atoi(r.PathValue("number"))
		if n < 1 || n > len(repo.issues) || strings.Contains(r.Pattern, "/pulls/") && repo.issues[n-1].head == "" {
			notFound(w)
			return
		}
		serve(repo.issues[n-1], w, r)
	}
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}

// Refuse answers with GitHub's error body.
func Refuse(w http.ResponseWriter, status int, message string) {
	reply(w, status, object{"message": message, "documentation_url": "https://docs.github.com/rest", "status": strconv.Itoa(status)})
}

func notFound(w http.ResponseWriter) { Refuse(w, http.StatusNotFound, "Not Found") }

func invalid(w http.ResponseWriter, fault object) {
	reply(w, http.StatusUnprocessableEntity, object{"message": "Validation Failed", "documentation_url": "https://docs.github.com/rest", "errors": []object{fault}})
}

// page returns the part of a list that r asks for, and sets the Link header.
func page[T any](w http.ResponseWriter, r *http.Request, all []T, format func(T) object) []object {
	query := r.URL.Query()
	n, _ := strconv.Atoi(query.Get("page"))
	size, _ := strconv.Atoi(query.Get("per_page"))
	n, size = max(n, 1), min(cmp.Or(size, 30), 100)
	link := func(to int, rel string) string {
		query.Set("page", strconv.Itoa(to))
		return fmt.Sprintf("<http://%s%s?%s>; rel=%q", r.Host, r.URL.Path, query.Encode(), rel)
	}
	var links []string
	if last := (len(all) + size - 1) / size; n < last {
		links = append(links, link(n+1, "next"), link(last, "last"))
	}
	if n > 1 {
		links = append(links, link(n-1, "prev"), link(1, "first"))
	}
	if links != nil {
		w.Header().Set("Link", strings.Join(links, ", "))
	}
	return each(all[min((n-1)*size, len(all)):min(n*size, len(all))], format)
}

func each[T any](items []T, format func(T) object) []object {
	out := make([]object, len(items))
	for i, item := range items {
		out[i] = format(item)
	}
	return out
}

func asIs(o object) object     { return o }
func user(login string) object { return object{"login": login} }
