package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

// ErrDenied is wrapped by the error of a login that the person or the authorization server declined.
var ErrDenied = errors.New("access was not granted")

// A Request is what a login needs from its caller.
type Request struct {
	// Challenge is the header with which the server refused a request that had no token, or nil.
	Challenge http.Header
	// Scopes are asked for beside those that the config or the server names.
	Scopes []string
	// Visit sends the person to a page. If their browser cannot reach this machine,
	// it may pass paste the address where they ended up, at any time. An error from
	// paste means that this was not that address, and the login goes on waiting.
	Visit func(page string, paste func(address string) error)
}

// A Grant describes a login that was made.
type Grant struct {
	Issuer string   `json:"issuer"`
	Scopes []string `json:"scopes"`
}

// Authorize takes a person through the authorization code flow, and stores the
// login. The previous login stays in force unless this one succeeds.
func (l *Login) Authorize(ctx context.Context, req Request) (Grant, error) {
	if err := (guard{l.server.URL}).check(l.server.URL); err != nil {
		return Grant{}, fmt.Errorf("%w. Correct its `url`", err)
	}
	old, err := l.load()
	if err != nil {
		return Grant{}, err
	}
	c := challengeOf(req.Challenge)
	resource, err := l.findResource(ctx, c)
	if err != nil {
		return Grant{}, err
	}
	issuer, err := l.findIssuer(ctx, resource.AuthorizationServers)
	if err != nil {
		return Grant{}, err
	}
	r := record{
		ID: rand.Text(), Issuer: issuer.Issuer, TokenURL: issuer.TokenEndpoint, RevokeURL: issuer.RevocationEndpoint,
		Resource: cmp.Or(l.server.OAuthResource, resource.Resource),
		Asked:    scopesFor(issuer, old, req.Scopes, l.server.Scopes, c.scopes, resource.ScopesSupported),
	}
	back, err := listen(l.server.OAuth)
	if err != nil {
		return Grant{}, err
	}
	defer back.close()
	if r.Client, err = l.identify(ctx, issuer, old, back.url, r.Asked); err != nil {
		return Grant{}, err
	}

	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	flow := oauth2.Config{ClientID: r.Client.ID, Endpoint: oauth2.Endpoint{AuthURL: issuer.AuthorizationEndpoint}, RedirectURL: back.url, Scopes: r.Asked}
	page := flow.AuthCodeURL(state, oauth2.S256ChallengeOption(verifier), oauth2.SetAuthURLParam("resource", r.Resource))
	answer, err := back.await(ctx, state, func(paste func(string) error) { req.Visit(page, paste) })
	if err != nil {
		return Grant{}, err
	}
	code, err := codeOf(answer, issuer)
	if err != nil {
		return Grant{}, err
	}
	grant := url.Values{"grant_type": {"authorization_code"}, "code": {code}, "code_verifier": {verifier}, "redirect_uri": {back.url}}
	if err := l.redeem(ctx, &r, grant); err != nil {
		return Grant{}, fmt.Errorf("no token was issued: %w. Check any `client_id` and `client_secret`, and try again", err)
	}
	_, err = l.update(ctx, func(stored *record) error { *stored = r; return nil })
	return Grant{r.Issuer, r.Asked}, err
}

// scopesFor returns the first of choices that has any scope, with extra, and with
// all that the old login had or lacked, so that a step up loses nothing.
func scopesFor(issuer *oauthex.AuthServerMeta, old record, extra []string, choices ...[]string) (scopes []string) {
	if i := slices.IndexFunc(choices, func(c []string) bool { return len(c) > 0 }); i >= 0 {
		scopes = choices[i]
	}
	if scopes = union(scopes, extra); old.Issuer == issuer.Issuer {
		scopes = union(scopes, old.Asked, old.Wanted)
	}
	// Alone, this scope would take the place of the issuer's default ones.
	if len(scopes) > 0 && slices.Contains(issuer.ScopesSupported, "offline_access") {
		scopes = union(scopes, []string{"offline_access"})
	}
	return scopes
}

// codeOf checks who answered (RFC 9207) before it believes anything else, even an error.
func codeOf(answer url.Values, issuer *oauthex.AuthServerMeta) (string, error) {
	switch {
	case (answer.Has("iss") || issuer.AuthorizationResponseIssParameterSupported) && !slices.Equal(answer["iss"], []string{issuer.Issuer}):
		return "", fmt.Errorf("the answer names %q as its issuer, and not %q, so it was not used. Tell whoever runs the server", answer.Get("iss"), issuer.Issuer)
	case answer.Has("error"):
		return "", fmt.Errorf("%w: %s. Try again, or ask whoever runs the server for access", ErrDenied, describe(answer.Get("error"), answer.Get("error_description")))
	case answer.Get("code") == "":
		return "", errors.New("the answer has no code. Try again")
	}
	return answer.Get("code"), nil
}
