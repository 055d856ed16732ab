package oauth

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/text"
)

// A Login is one user's access to one server. It is safe for concurrent use, and
// so are several of them for the same access, in any number of processes.
type Login struct {
	keeper *Keeper
	server *config.Server
	user   string
	name   string // in the vault
	http   *http.Client

	turn chan struct{}
	last atomic.Pointer[snapshot]
	// refused is the token, or "" for none, that was turned away. It is nil once another has been tried.
	refused atomic.Pointer[string]
}

// An Error is a request that was not carried out for want of a working login.
type Error struct {
	Cause error
	// Advice is a sentence that says what to do.
	Advice string
	// Certain says that the server is known to use OAuth, where it might otherwise want a fixed token.
	Certain bool
}

func (e *Error) Error() string { return e.Cause.Error() }
func (e *Error) Unwrap() error { return e.Cause }

// ID is new each time that a person logs in, and "" while there is no token to send. l may be nil.
func (l *Login) ID() string {
	if l != nil {
		if r, _ := l.load(); r.AccessToken != "" {
			return r.ID
		}
	}
	return ""
}

// Mended reports whether a request was turned away, and there is a token since that has not been tried. l may be nil.
func (l *Login) Mended() bool {
	if l == nil {
		return false
	}
	refused := l.refused.Load()
	if refused == nil {
		return false
	}
	r, _ := l.load()
	return r.AccessToken != "" && r.AccessToken != *refused
}

// Do sends req with the login's token, if there is one. A token that is due or
// refused is refreshed, once. Whatever keeps req from being sent is an [*Error].
func (l *Login) Do(client *http.Client, req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	r, err := l.load()
	if err != nil {
		return nil, &Error{err, "Unlock the OS keyring, and check who may read " + l.keeper.vault.Dir + ".", true}
	}
	fresh := false
	if r.RefreshToken != "" && passed(r.RefreshAt) {
		next, err := l.refresh(ctx, r.AccessToken)
		if err == nil {
			r, fresh = next, true
		} else if passed(r.ExpiresAt) {
			return nil, err
		}
	}
	resp, err := l.send(client, req, r.AccessToken)
	if err != nil || resp.StatusCode != http.StatusUnauthorized || r.AccessToken == "" || fresh {
		return resp, err
	}
	next, err := l.refresh(ctx, r.AccessToken)
	if err == nil && (next.AccessToken == r.AccessToken || next.AccessToken == "") {
		return resp, nil
	}
	if _ = resp.Body.Close(); err != nil {
		return nil, err
	}
	again := req.Clone(ctx)
	if req.GetBody != nil {
		if again.Body, err = req.GetBody(); err != nil {
			return nil, err
		}
	}
	return l.send(client, again, next.AccessToken)
}

func passed(t time.Time) bool { return !t.IsZero() && !time.Now().Before(t) }

func (l *Login) send(client *http.Client, req *http.Request, token string) (*http.Response, error) {
	if refused := l.refused.Load(); refused != nil && *refused != token {
		l.refused.CompareAndSwap(refused, nil)
	}
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := client.Do(req)
	if err == nil && Refusal(resp.StatusCode) {
		l.refused.Store(&token)
	}
	return resp, err
}

// Refusal reports whether status is one with which a server asks for other credentials.
func Refusal(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden
}

// Explain adds advice to cause, which stands for a [Refusal]. It keeps the scopes
// that the server demands, so that the next login asks for them.
func (l *Login) Explain(ctx context.Context, resp *http.Response, cause error) error {
	r, _ := l.load()
	c, login := challengeOf(resp.Header), l.command("login")
	missing := slices.DeleteFunc(slices.Clone(c.scopes), func(scope string) bool { return slices.Contains(r.Asked, scope) })
	if r.Issuer != "" && len(union(r.Wanted, missing)) > len(r.Wanted) {
		if _, err := l.update(ctx, func(r *record) error { r.Wanted = union(r.Wanted, missing); return nil }); err != nil {
			cause = fmt.Errorf("%w, and the scopes that it needs were not saved: %w", cause, err)
		}
	}
	advice := "It does not let the account that is logged in do this. Have that account given access."
	switch {
	case r.Issuer == "":
		advice = "Run " + login + ", or give it a token in `bearer_token_env_var` or `http_headers`."
	case resp.StatusCode == http.StatusUnauthorized:
		advice = "Its login has expired or was revoked. Run " + login + "."
	case c.insufficient && len(missing) > 0:
		advice = fmt.Sprintf("The login lacks the scope %q. Run %s, which will ask for it.", text.Clip(strings.Join(missing, " "), 200), login)
	case c.insufficient:
		advice = "The login asked for every scope that it names, and was not granted enough. Have the account given access, then log in again."
	}
	return &Error{cause, advice, r.Issuer != "" || c.metadataURL != ""}
}

// command spells the login or logout command for a shell.
func (l *Login) command(verb string) string {
	line := "patchbay " + verb + " " + shellWord(l.server.Name)
	if l.user != "" {
		line += " --user " + shellWord(l.user)
	}
	return "`" + line + "`"
}

func shellWord(s string) string {
	if plain, _ := regexp.MatchString(`^\w[\w.@+-]*$`, s); plain {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// union returns each scope in lists once, in order. An item may hold several, with spaces between.
func union(lists ...[]string) (all []string) {
	for scope := range strings.FieldsSeq(strings.Join(slices.Concat(lists...), " ")) {
		if !slices.Contains(all, scope) {
			all = append(all, scope)
		}
	}
	return all
}
