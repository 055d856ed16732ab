package e2e

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"
)

// A provider is a strict authorization server, and at /mcp the SDK's server behind it. It rotates
// refresh tokens, and ends all logins when one is used twice, as OAuth 2.1 has it for public clients.
type provider struct {
	*httptest.Server

	mu sync.Mutex
	providerState
}

type providerState struct {
	// account is who logs in next, or "" for a person who declines.
	account string
	// lifetime is a token's expires_in.
	lifetime int
	// issuerPath moves the issuer, and secret is the client's, if it must have one.
	issuerPath, secret string
	down               bool
	// beforeRefresh runs while a refresh is in flight.
	beforeRefresh func()

	codes           map[string]url.Values
	access, refresh map[string]url.Values
	spent, issued   []string
	refreshes       int
	refusals        int
}

func newProvider(t *testing.T) *provider {
	p := &provider{providerState: providerState{
		account: "ann", lifetime: 3600, beforeRefresh: func() {},
		codes: map[string]url.Values{}, access: map[string]url.Values{}, refresh: map[string]url.Values{},
	}}
	mux := http.NewServeMux()
	for pattern, answer := range map[string]func(*http.Request) (int, any){
		"/metadata": p.describeResource, "/.well-known/oauth-authorization-server": p.describeIssuer,
		"/.well-known/oauth-authorization-server/moved": p.describeIssuer,
		"POST /register": p.register, "POST /token": p.token, "POST /revoke": p.revoke,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if r.FormValue("grant_type") == "refresh_token" {
				p.state().beforeRefresh()
			}
			p.mu.Lock()
			defer p.mu.Unlock()
			status, body := answer(r)
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(body)
		})
	}
	mux.HandleFunc("/authorize", p.authorize)
	mux.Handle("/mcp", p.protect(mcp.NewStreamableHTTPHandler(p.serverFor, &mcp.StreamableHTTPOptions{Stateless: true})))
	p.Server = httptest.NewServer(mux)
	t.Cleanup(p.Close)
	return p
}

func (p *provider) set(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
}

func (p *provider) state() providerState {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.providerState
}

// site returns a site that has the provider's server as t, with more in its table.
func (p *provider) site(t *testing.T, more string) *site {
	return newSite(t, fmt.Sprintf("[mcp_servers.t]\nurl = %q\n%s", p.URL+"/mcp", more))
}

type fields = map[string]any

func (p *provider) describeResource(*http.Request) (int, any) {
	return http.StatusOK, fields{"resource": p.URL + "/mcp", "authorization_servers": []string{p.URL + p.issuerPath}}
}

func (p *provider) describeIssuer(*http.Request) (int, any) {
	return http.StatusOK, fields{
		"issuer": p.URL + p.issuerPath, "authorization_endpoint": p.URL + "/authorize", "token_endpoint": p.URL + "/token",
		"registration_endpoint": p.URL + "/register", "revocation_endpoint": p.URL + "/revoke",
		"code_challenge_methods_supported": []string{"S256"}, "authorization_response_iss_parameter_supported": true,
	}
}

func (p *provider) register(*http.Request) (int, any) {
	return http.StatusCreated, fields{"client_id": rand.Text(), "token_endpoint_auth_method": "none"}
}

func (p *provider) authorize(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	asked := r.URL.Query()
	answer := url.Values{"state": asked["state"], "iss": {p.URL + p.issuerPath}}
	if asked.Set("account", p.account); p.account == "" {
		answer.Set("error", "access_denied")
	} else {
		answer.Set("code", rand.Text())
		p.codes[answer.Get("code")] = asked
	}
	http.Redirect(w, r, asked.Get("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
}

func (p *provider) token(r *http.Request) (int, any) {
	id, secret, _ := r.BasicAuth()
	switch {
	case p.down:
		return http.StatusServiceUnavailable, fields{}
	case secret != p.secret:
		return http.StatusUnauthorized, fields{"error": "invalid_client"}
	}
	var grant url.Values
	switch code, token := r.FormValue("code"), r.FormValue("refresh_token"); r.FormValue("grant_type") {
	case "authorization_code":
		if asked := p.codes[code]; asked.Get("code_challenge") == oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) &&
			asked.Get("redirect_uri") == r.FormValue("redirect_uri") {
			grant = asked
		}
		delete(p.codes, code)
	case "refresh_token":
		if p.refreshes++; slices.Contains(p.spent, token) {
			clear(p.access)
			clear(p.refresh)
		}
		grant, p.spent = p.refresh[token], append(p.spent, token)
		delete(p.refresh, token)
	}
	switch {
	case grant == nil || grant.Get("client_id") != cmp.Or(id, r.FormValue("client_id")):
		return http.StatusBadRequest, fields{"error": "invalid_grant"}
	case r.FormValue("resource") != p.URL+"/mcp" || grant.Get("resource") != p.URL+"/mcp":
		return http.StatusBadRequest, fields{"error": "invalid_target"}
	}
	access, refresh := rand.Text(), rand.Text()
	p.access[access], p.refresh[refresh], p.issued = grant, grant, append(p.issued, access, refresh)
	return http.StatusOK, fields{"access_token": access, "refresh_token": refresh, "token_type": "Bearer", "expires_in": p.lifetime}
}

func (p *provider) revoke(r *http.Request) (int, any) {
	if p.down {
		return http.StatusServiceUnavailable, fields{}
	}
	delete(p.access, r.FormValue("token"))
	delete(p.refresh, r.FormValue("token"))
	return http.StatusOK, fields{}
}

func (p *provider) grantOf(h http.Header) url.Values {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.access[strings.TrimPrefix(h.Get("Authorization"), "Bearer ")]
}

func (p *provider) protect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch grant := p.grantOf(r.Header); {
		case grant == nil:
			p.set(func() { p.refusals++ })
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer resource_metadata="%s/metadata", scope="read"`, p.URL))
			w.WriteHeader(http.StatusUnauthorized)
		case r.Header.Get("Mcp-Name") == "close" && !slices.Contains(strings.Fields(grant.Get("scope")), "write"):
			w.Header().Set("WWW-Authenticate", `Bearer error="insufficient_scope", scope="write"`)
			w.WriteHeader(http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// serverFor answers with, and lists an inbox of, the account of the caller.
func (p *provider) serverFor(r *http.Request) *mcp.Server {
	grant, server := p.grantOf(r.Header), mcp.NewServer(&mcp.Implementation{Name: "tickets"}, nil)
	who := grant.Get("account") + " may " + grant.Get("scope")
	for name, answer := range map[string]string{"whoami": who, "close": who, "leak": strings.Join(p.state().issued, " ")} {
		definition := &mcp.Tool{Name: name, InputSchema: fields{"type": "object"}}
		server.AddTool(definition, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: answer}}}, nil
		})
	}
	server.AddResource(&mcp.Resource{URI: "inbox:" + grant.Get("account"), Name: "inbox"}, nil)
	return server
}
