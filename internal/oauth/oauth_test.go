package oauth

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"github.com/zalando/go-keyring"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/secret"
)

func TestGuard(t *testing.T) {
	const remote, local = "https://mcp.example.com/mcp", "http://localhost:3000/mcp"
	for _, c := range []struct {
		server, address string
		allowed         bool
	}{
		{remote, "https://login.example.net/token", true},
		{remote, "http://login.example.net/token", false},
		{remote, "http://127.0.0.1:8080/token", false},
		{remote, "https://LOCALHOST/token", false},
		{remote, "https://[::1]/token", false},
		{remote, "https://[::ffff:127.0.0.1]/token", false},
		{remote, "https://0.0.0.0/token", false},
		{remote, "https://169.254.1.1/", false},
		{remote, "", false},
		{local, "http://[::1]:9000/token", true},
		{local, "https://login.example.net/token", true},
		{local, "http://login.example.net/token", false},
		{local, "file://localhost/program", false},
		{local, "--flag", false},
	} {
		if err := (guard{c.server}).check(c.address); (err == nil) != c.allowed {
			t.Errorf("%s names %q: got %v, want allowed = %v", c.server, c.address, err, c.allowed)
		}
	}
}

func TestCovers(t *testing.T) {
	server, _ := url.Parse("https://example.com/team/mcp?region=north")
	for resource, want := range map[string]bool{
		"https://example.com/team/mcp": true, "https://example.com/team/mcp/": true, "https://EXAMPLE.com:443/team": true, "https://example.com": true,
		"https://example.com/te": false, "https://example.com/team/mcp/x": false, "https://example.com/other": false,
		"http://example.com/team/mcp": false, "https://example.com:8443": false, "https://example.com.example.net": false, "": false,
	} {
		if got := covers(resource, server); got != want {
			t.Errorf("covers(%q) = %v", resource, got)
		}
	}
}

func TestAnotherIssuersErrorIsNotShown(t *testing.T) {
	answer := url.Values{"iss": {"https://b.example"}, "error": {"access_denied"}, "error_description": {"call this number"}}
	if _, err := codeOf(answer, &oauthex.AuthServerMeta{Issuer: "https://a.example"}); err == nil || strings.Contains(err.Error(), "number") {
		t.Errorf("got %v", err)
	}
}

func TestScopesStayWithTheirIssuer(t *testing.T) {
	old := record{Issuer: "a", Asked: []string{"read"}, Wanted: []string{"write"}}
	for issuer, want := range map[string][]string{"a": {"x", "y", "read", "write"}, "b": {"x", "y"}} {
		if got := scopesFor(&oauthex.AuthServerMeta{Issuer: issuer}, old, []string{"x"}, nil, []string{"x y"}, []string{"z"}); !slices.Equal(got, want) {
			t.Errorf("issuer %s: got %q, want %q", issuer, got, want)
		}
	}
}

func TestACommandQuotesNames(t *testing.T) {
	got := NewKeeper(secret.Vault{}).Login(&config.Server{Name: "my server", URL: "https://example.com"}, "o'$x").command("login")
	if want := "`patchbay login 'my server' --user 'o'\\''$x'`"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzAnswerIn(f *testing.F) {
	f.Add("http://127.0.0.1/callback?code=1&state=right#_")
	f.Add("/callback?error=x&state=wrong&state=right")
	f.Fuzz(func(t *testing.T, address string) {
		if answer, err := answerIn(address, "right"); err == nil && answer.Get("state") != "right" {
			t.Errorf("took %q", address)
		}
	})
}

func store(t testing.TB, l *Login, r record) {
	t.Helper()
	if _, err := l.update(t.Context(), func(stored *record) error { *stored = r; return nil }); err != nil {
		t.Fatal(err)
	}
}

// expired returns a login that is due, to a server that echoes the token and whose token endpoint is issue.
func expired(t *testing.T, issue http.HandlerFunc) *Login {
	mux := http.NewServeMux()
	mux.HandleFunc("/token", issue)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("Authorization")) })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	l := NewKeeper(secret.Vault{Dir: t.TempDir(), NoKeyring: true}).Login(&config.Server{Name: "s", URL: server.URL}, "")
	past := time.Now().Add(-time.Hour)
	store(t, l, record{ID: "1", Issuer: server.URL, TokenURL: server.URL + "/token", AccessToken: "old-access", RefreshToken: "old-refresh", RefreshAt: past, ExpiresAt: past})
	return l
}

func issueNew(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, `{"access_token":"new-access","expires_in":3600}`)
}

func get(ctx context.Context, l *Login) (string, error) {
	req, _ := http.NewRequestWithContext(ctx, http.MethodGet, l.server.URL, nil)
	resp, err := l.Do(http.DefaultClient, req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return string(body), err
}

func TestCallsShareOneRefresh(t *testing.T) {
	var refreshes atomic.Int32
	l := expired(t, func(w http.ResponseWriter, _ *http.Request) { refreshes.Add(1); issueNew(w) })
	var calls sync.WaitGroup
	for range 50 {
		calls.Go(func() {
			if got, err := get(t.Context(), l); got != "Bearer new-access" {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
	calls.Wait()
	// An answer with no refresh token leaves the old one valid.
	if r, _ := l.load(); refreshes.Load() != 1 || r.RefreshToken != "old-refresh" {
		t.Errorf("%d refreshes left %+v", refreshes.Load(), r)
	}
}

func TestARefreshOutlivesItsCaller(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	l := expired(t, func(w http.ResponseWriter, _ *http.Request) { cancel(); issueNew(w) })
	_, err := get(ctx, l)
	if r, _ := l.load(); !errors.Is(err, context.Canceled) || r.AccessToken != "new-access" {
		t.Errorf("got %v, and %+v", err, r)
	}
}

func TestAFailedEarlyRefreshUsesTheOldToken(t *testing.T) {
	l := expired(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	r, _ := l.load()
	r.ExpiresAt = time.Now().Add(time.Hour)
	store(t, l, r)
	if got, err := get(t.Context(), l); got != "Bearer old-access" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestARefreshTokenFollowsNoRedirect(t *testing.T) {
	l := expired(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery == "" {
			http.Redirect(w, r, "/token?moved", http.StatusTemporaryRedirect)
			return
		}
		issueNew(w)
	})
	if got, err := get(t.Context(), l); err == nil || !strings.Contains(err.Error(), "307") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAWaitForTheLockEndsWithItsContext(t *testing.T) {
	holder := expired(t, http.NotFound)
	waiter := holder.keeper.Login(holder.server, "")
	unlock, err := holder.lock(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := waiter.lock(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	unlock()
	store(t, waiter, record{}) // the wait that was given up has let go
}

func TestALoginIsBoundToNameURLAndUser(t *testing.T) {
	l := expired(t, http.NotFound)
	for what, other := range map[string]*Login{
		"name": l.keeper.Login(&config.Server{Name: "other", URL: l.server.URL}, ""),
		"URL":  l.keeper.Login(&config.Server{Name: "s", URL: l.server.URL + "/other"}, ""),
		"user": l.keeper.Login(l.server, "other"),
	} {
		if other.ID() != "" || l.ID() == "" {
			t.Errorf("another %s has the login", what)
		}
	}
}

func TestTokensFromAnotherProcessAreKeptInTheKeyringAndMasked(t *testing.T) {
	keyring.MockInit()
	vault, server := secret.Vault{Dir: t.TempDir()}, &config.Server{Name: "s", URL: "https://example.com"}
	keeper, other := NewKeeper(vault), NewKeeper(vault).Login(server, "")
	masker := keeper.Masker(func() []string { return []string{"fixed-secret"} })
	masker()
	store(t, other, record{Issuer: "i", AccessToken: "access-token", RefreshToken: "refresh-token", Client: client{Secret: "client-secret"}})
	if !keeper.Scan() {
		t.Error("the scan saw no change")
	}
	if got := masker().Text("fixed-secret access-token refresh-token client-secret"); strings.Count(got, secret.Mask) != 4 {
		t.Errorf("got %s", got)
	}
	if err := keyring.Delete("patchbay", other.name); err != nil {
		t.Fatal(err)
	}
	store(t, other, record{Issuer: "i"}) // a new login replaces one that was deleted by hand
}

// BenchmarkLoad times what a login adds to each request.
func BenchmarkLoad(b *testing.B) {
	l := NewKeeper(secret.Vault{Dir: b.TempDir(), NoKeyring: true}).Login(&config.Server{URL: "https://example.com"}, "")
	store(b, l, record{ID: "1", Issuer: "i", AccessToken: "access-token"})
	if err := os.Chtimes(l.keeper.vault.Dir, time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if l.ID() == "" {
			b.Fatal("no login")
		}
	}
}
