package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/patchbay/patchbay/internal/text"
)

// early is how long before its end a token is refreshed, or half its life if that is less.
const early = time.Minute

// A tokenError is a token endpoint's refusal.
type tokenError struct {
	status            int
	code, description string
}

func (e *tokenError) Error() string {
	return "the authorization server answered " + describe(cmp.Or(e.code, fmt.Sprint(e.status, " ", http.StatusText(e.status))), e.description)
}

func describe(code, description string) string {
	if description != "" {
		code += " (" + description + ")"
	}
	return text.Clip(text.OneLine(code), 300)
}

// redeem trades a grant for tokens, and puts them in r.
func (l *Login) redeem(ctx context.Context, r *record, grant url.Values) error {
	grant.Set("resource", r.Resource)
	// Of x/oauth2's configs, only this one can add the resource to a refresh.
	endpoint := clientcredentials.Config{
		ClientID: r.Client.ID, ClientSecret: l.secretOf(r.Client), TokenURL: r.TokenURL, EndpointParams: grant, AuthStyle: oauth2.AuthStyleInParams,
	}
	if r.Client.Basic {
		endpoint.AuthStyle = oauth2.AuthStyleInHeader
	}
	token, err := endpoint.Token(context.WithValue(ctx, oauth2.HTTPClient, l.http))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return &tokenError{refusal.Response.StatusCode, refusal.ErrorCode, refusal.ErrorDescription}
	}
	if err != nil {
		return err
	}
	r.AccessToken, r.RefreshToken, r.ExpiresAt, r.RefreshAt = token.AccessToken, token.RefreshToken, token.Expiry, token.Expiry
	if !token.Expiry.IsZero() {
		r.RefreshAt = token.Expiry.Add(-min(early, time.Until(token.Expiry)/2))
	}
	return nil
}

// refresh replaces the token stale, unless somebody else has. A refresh token may
// work only once, and a second use may end the login, so it is used under the lock.
func (l *Login) refresh(ctx context.Context, stale string) (record, error) {
	r, err := l.update(ctx, func(r *record) error {
		if r.AccessToken != stale || r.RefreshToken == "" {
			return nil
		}
		// The answer holds the only copy of the next refresh token, so it is awaited even if the caller leaves.
		err := l.redeem(context.WithoutCancel(ctx), r, url.Values{"grant_type": {"refresh_token"}, "refresh_token": {r.RefreshToken}})
		if refusal, ok := errors.AsType[*tokenError](err); ok && refusal.code == "invalid_grant" {
			r.AccessToken, r.RefreshToken = "", ""
			return nil
		}
		return err
	})
	if err == nil {
		return r, nil
	}
	l.refused.Store(&stale)
	advice := "The login is kept. Try again, and if that goes on failing, run " + l.command("login") + "."
	if refusal, ok := errors.AsType[*tokenError](err); ok && (refusal.status == http.StatusBadRequest || Refusal(refusal.status)) {
		advice = "Run " + l.command("login") + "."
	}
	return r, &Error{fmt.Errorf("its login was not refreshed: %w", err), advice, true}
}

// ErrNoLogin is the error of a logout with no login.
var ErrNoLogin = errors.New("there is no login")

// Logout deletes the login, and asks its issuer to revoke it. If the login is
// gone but its tokens may still be valid, unrevoked says why.
func (l *Login) Logout(ctx context.Context) (unrevoked, err error) {
	var old record
	if _, err := l.update(ctx, func(r *record) error { old, *r = *r, record{}; return nil }); err != nil {
		return nil, err
	}
	switch {
	case old.Issuer == "":
		return nil, ErrNoLogin
	case old.AccessToken == "":
		return nil, nil
	case old.RevokeURL == "":
		return errors.New("the authorization server has no endpoint for that"), nil
	}
	unrevoked = l.revoke(ctx, old, "refresh_token", old.RefreshToken)
	// Not every issuer can revoke an access token, and one that has lost its refresh token soon ends.
	if err := l.revoke(ctx, old, "access_token", old.AccessToken); old.RefreshToken == "" {
		unrevoked = err
	}
	return unrevoked, nil
}

// revoke follows RFC 7009.
func (l *Login) revoke(ctx context.Context, r record, kind, token string) error {
	if token == "" {
		return nil
	}
	form, secret := url.Values{"token": {token}, "token_type_hint": {kind}}, l.secretOf(r.Client)
	if !r.Client.Basic {
		if form.Set("client_id", r.Client.ID); secret != "" {
			form.Set("client_secret", secret)
		}
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, r.RevokeURL, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if r.Client.Basic {
		req.SetBasicAuth(url.QueryEscape(r.Client.ID), url.QueryEscape(secret))
	}
	resp, err := l.http.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode >= http.StatusMultipleChoices {
		return &tokenError{status: resp.StatusCode}
	}
	return nil
}
