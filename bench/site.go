package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/patchbay/patchbay/internal/servers/github/githubtest"
)

const description = `{"openapi":"3.1.0","info":{"title":"t","version":"1"},"paths":{"/lines":{"get":{"operationId":"lines","responses":{}}}}}`

const form = `<!doctype html><title>Form</title>
<script>let clicks = 0, keys = 0; onkeydown = () => { out.textContent = "keys: " + ++keys + "." }</script>
<button onclick="out.textContent = 'clicks: ' + ++clicks + '.'">Go</button><input aria-label="Word">
<select aria-label="Number"><option>0%s</select><p id="out"><p>%s`

// newSite serves all that is outside Patchbay: a page, an API, GitHub's stand-in, and a server with a login.
func newSite(scale int) *httptest.Server {
	mux := http.NewServeMux()
	site := httptest.NewServer(mux)
	fixed := func(path, kind, body string) {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", kind)
			_, _ = io.WriteString(w, strings.ReplaceAll(body, "{site}", site.URL))
		})
	}
	fixed("/page", "text/html", fmt.Sprintf(form, numbered(maxRuns, "<option>#", ""), strings.ReplaceAll(document(100*scale), "\n", "<p>")))
	fixed("/lines", "text/plain", document(1000*scale))

	github := githubtest.New()
	github.AddRepository("acme/sized", 30*scale)
	for _, path := range []string{"/repos/", "/user/", "/search/"} {
		mux.Handle(path, github)
	}

	// The login's provider agrees to everything. The tests have a strict one.
	fixed("/.well-known/oauth-protected-resource/mcp", "application/json", `{"resource":"{site}/mcp","authorization_servers":["{site}"]}`)
	fixed("/.well-known/oauth-authorization-server", "application/json", `{"issuer":"{site}","authorization_endpoint":"{site}/authorize",
		"token_endpoint":"{site}/token","registration_endpoint":"{site}/register","revocation_endpoint":"{site}/revoke","code_challenge_methods_supported":["S256"]}`)
	fixed("/register", "application/json", `{"client_id":"bench","token_endpoint_auth_method":"none"}`)
	fixed("/token", "application/json", `{"access_token":"granted-token","token_type":"Bearer","expires_in":3600}`)
	fixed("/revoke", "application/json", `{}`)
	mux.HandleFunc("/authorize", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=c&state="+url.QueryEscape(r.FormValue("state")), http.StatusFound)
	})
	server := mcp.NewServer(&mcp.Implementation{Name: "remote"}, nil)
	remote := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer granted-token" {
			w.Header().Set("WWW-Authenticate", "Bearer")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		remote.ServeHTTP(w, r)
	})
	return site
}
