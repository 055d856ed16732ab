package github

import (
	"net/http"
	"strings"
	"testing"

	"github.com/patchbay/patchbay/internal/servers/github/githubtest"
)

func TestAPIRoot(t *testing.T) {
	for address, want := range map[string]string{
		"https://github.com/":             "https://api.github.com",
		"https://API.github.com":          "https://api.github.com",
		"https://acme.ghe.com":            "https://api.acme.ghe.com",
		"https://git.example.com":         "https://git.example.com/api/v3",
		"https://git.example.com/api/v3/": "https://git.example.com/api/v3",
		"http://127.0.0.1:8080":           "http://127.0.0.1:8080",
	} {
		if got, err := apiRoot(address); err != nil || got.String() != want {
			t.Errorf("%s gives %v, %v", address, got, err)
		}
	}
	start(t, Options{APIURL: "/api/v3"}, http.StripPrefix("/api/v3", githubtest.New())).ok("list_repos", `{}`, "acme/app")
}

func TestEnvironmentToken(t *testing.T) {
	clearEnvironment(t)
	check := func(address, want string) {
		t.Helper()
		root, _ := apiRoot(address)
		if got, advice := environmentToken(root); got != want || (advice == "") == (want == "") {
			t.Errorf("%s gets %q, with the advice %q", address, got, advice)
		}
	}
	check(publicAPI, "")
	t.Setenv("GITHUB_TOKEN", "second\n")
	check(publicAPI, "second")
	t.Setenv("GITHUB_PERSONAL_ACCESS_TOKEN", "first")
	check(publicAPI, "first")
	check("http://api.github.com", "")
	check("https://git.example.com", "")
	t.Setenv("GITHUB_API_URL", "https://git.example.com/api/v3")
	check("https://git.example.com", "first")
	check(publicAPI, "")
}

func TestBadOptions(t *testing.T) {
	for want, opts := range map[string]Options{
		"api_url":             {APIURL: "git.example.com"},
		"list is empty":       {Repos: []string{}},
		"is not a repository": {Repos: []string{"https://github.com/acme/app"}},
	} {
		if _, err := New(opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v", opts, err)
		}
	}
}
