package github

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/servers/github/githubtest"
)

func TestReposConfinesEveryTool(t *testing.T) {
	f := start(t, Options{Repos: []string{"acme/app"}, Write: true}, nil)
	for _, definition := range rawjson.AsArray(rawjson.AsObject(f.Tools()).Get("tools")) {
		name, input := rawjson.AsObject(definition).Text("name"), rawjson.AsObject(definition).Object("inputSchema")
		if name == "list_repos" || name == "search" {
			continue
		}
		var required []string
		for _, argument := range rawjson.AsArray(input.Get("required"))[2:] {
			required = append(required, string(argument)+`:"1"`)
		}
		args := strings.Join(required, ",")
		f.fails(name, in("acme/secret", args), "outside the allowed repositories (acme/app)")
		for _, odd := range []string{"acme/app/../secret", "acme/..", "acme/app?x=", "acme/*", "acme/", "acme/app%2f"} {
			f.fails(name, in(odd, args), "do not name a repository")
		}
	}
	f.fails("read_file", app(`"path":"../../secret/contents/key.txt"`), "holds ..")
	if n := f.requests.Load(); n != 0 {
		t.Errorf("refused calls made %d requests", n)
	}
	f.fails("read_file", app(`"path":"%2e%2e/%2e%2e/secret/contents/key.txt"`), "404")
	f.ok("get_issue", in("ACME/App", `"number":2`), "Fault 2")
	f.ok("list_repos", `{}`, "acme/app (public", "!secret", "!other")
}

func TestReposConfinesSearches(t *testing.T) {
	f := start(t, Options{Repos: []string{"acme/app", "other/*"}}, nil)
	f.ok("search", `{"query":"crash"}`, "2 found", "!secret")
	f.ok("search", `{"query":"crash org:acme"}`, "1 found", "!secret")
	f.ok("search", `{"query":"needle","kind":"code"}`, "2 found", "!secret")
	for query, want := range map[string]string{
		"crash repo:acme/secret":    "outside the allowed",
		`crash REPO:"acme/secret"`:  "outside the allowed",
		"crash user:someone":        "outside the allowed",
		"crash (repo:acme/secret)":  "cannot be used here",
		"crash -repo:acme/app":      "cannot be used here",
		"repo:acme/app,acme/secret": "cannot be used here",
		"crash OR vault":            "OR cannot be used",
		"crash )OR( vault":          "OR cannot be used",
	} {
		f.fails("search", fmt.Sprintf(`{"query":%q}`, query), want)
	}

	api := githubtest.New()
	heedless := start(t, Options{Repos: []string{"acme/app"}}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.URL.RawQuery = "q=crash"
		api.ServeHTTP(w, r)
	}))
	heedless.ok("search", `{"query":"crash"}`, "acme/app#1", "!secret", "!3 found")
}

func FuzzConfine(f *testing.F) {
	for _, query := range []string{"crash is:open", "org:acme a", `"repo:acme/secret"`, "a OR b", "Owner:other"} {
		f.Add(query)
	}
	s := scope{{"acme", "app"}, {"other", anyRepo}}
	f.Fuzz(func(t *testing.T, query string) {
		rest, places, err := s.confine(query)
		if err != nil {
			return
		}
		if namesPlace(rest) || strings.Contains(" "+rest+" ", " OR ") || len(places) == 0 {
			t.Errorf("%q leaves %q in %v", query, rest, places)
		}
		for _, place := range places {
			if !s.allows(place) || !place.isPattern() {
				t.Errorf("%q looks in %s", query, place)
			}
		}
	})
}
