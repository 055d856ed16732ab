package github

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/patchbay/patchbay/internal/servers/github/githubtest"
)

func TestRefusalsNameTheirCause(t *testing.T) {
	start(t, Options{Token: "old-token"}, nil).fails("list_issues", app(""), "401", "Bad credentials", "expired or revoked", "!old-token")
	start(t, Options{}, nil).fails("list_issues", in("acme/unseen", ""), "404", "private repository", "give the token access")

	anonymous := start(t, Options{Token: noToken}, nil)
	anonymous.ok("get_issue", app(`"number":2`), "Fault 2")
	anonymous.fails("list_issues", in("acme/secret", ""), "404", "private repository", "No token is set")
	anonymous.fails("list_repos", `{}`, "401", "GITHUB_TOKEN")
}

func TestLimitsSayWhenTheyEnd(t *testing.T) {
	const docs = "https://docs.github.com/rest/overview/rate-limits-for-the-rest-api"
	reset := time.Now().Add(time.Hour).Truncate(time.Second)
	spent := map[string]string{"X-RateLimit-Limit": "5000", "X-RateLimit-Remaining": "0", "X-RateLimit-Reset": fmt.Sprint(reset.Unix())}
	primary := []string{"primary rate limit", "5000", reset.UTC().Format(time.RFC3339)}
	for name, c := range map[string]struct {
		status        int
		header        map[string]string
		message, docs string
		want          []string
	}{
		"primary, 403":   {403, spent, "API rate limit exceeded for user ID 1.", docs, primary},
		"primary, 429":   {429, spent, "API rate limit exceeded for user ID 1.", docs, primary},
		"secondary":      {403, map[string]string{"Retry-After": "90"}, "You have exceeded a secondary rate limit.", docs + "#about-secondary-rate-limits", []string{"secondary rate limit", "ends in 1m30s"}},
		"secondary, 429": {429, map[string]string{"Retry-After": "5"}, "Too many requests", docs, []string{"secondary rate limit", "ends in 5s"}},
		"no wait given":  {403, nil, "You have exceeded a secondary rate limit.", docs, []string{"secondary rate limit", "ends in 1m0s"}},
		"single sign-on": {403, map[string]string{"X-GitHub-SSO": "required"}, "Resource protected by organization SAML enforcement.", docs, []string{"single sign-on", "!rate limit"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := start(t, Options{}, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				for name, value := range c.header {
					w.Header().Set(name, value)
				}
				w.WriteHeader(c.status)
				fmt.Fprintf(w, `{"message":%q,"documentation_url":%q}`, c.message, c.docs)
			}))
			f.fails("list_issues", app(""), c.want...)
			if n := f.requests.Load(); n != 1 {
				t.Errorf("%d requests were made", n)
			}
		})
	}
}

func TestCreateIsNeverRepeated(t *testing.T) {
	for name, fail := range map[string]http.HandlerFunc{
		"bad gateway": func(w http.ResponseWriter, _ *http.Request) {
			githubtest.Refuse(w, http.StatusBadGateway, "Server Error")
		},
		"connection lost": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		t.Run(name, func(t *testing.T) {
			f := start(t, Options{Write: true}, except("POST /repos/acme/app/issues", fail))
			f.ok("list_repos", `{}`) // Go retries more readily on a connection that it has used before.
			f.fails("create_issue", app(`"title":"Once"`), "may have been made")
			if n := f.requests.Load() - 1; n != 1 {
				t.Errorf("it was sent %d times", n)
			}
		})
	}
}

func TestRedirects(t *testing.T) {
	f := start(t, Options{Write: true}, nil)
	f.ok("get_issue", in("acme/old", `"number":2`), "Fault 2")
	f.fails("create_issue", in("acme/old", `"title":"Lost"`), "has moved")
	start(t, Options{Repos: []string{"acme/old"}}, nil).fails("get_issue", in("acme/old", `"number":2`), "has moved", "`repos`")

	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the token went to another host") }))
	defer elsewhere.Close()
	start(t, Options{}, http.RedirectHandler(elsewhere.URL, http.StatusFound)).fails("list_repos", `{}`, "was not followed")
}

func TestAnswerThatIsNotTheAPI(t *testing.T) {
	page := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Sign in</html>") })
	start(t, Options{}, page).fails("list_repos", `{}`, "No usable answer", "`api_url`")
}
