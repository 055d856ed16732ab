package auth

import (
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/patchbay/patchbay/internal/auth/authtest"
	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/rawjson"
)

const (
	origin   = "https://mcp.example.com"
	resource = origin + "/mcp"
)

type claims = authtest.Claims

func verifierOf(t *testing.T, idp *authtest.Provider, oidc config.OIDC) *Verifier {
	oidc.Issuer = idp.Issuer
	provider, err := NewProvider(config.Team{URL: origin, OIDC: &oidc})
	expect(t, "the provider", err, "")
	return &Verifier{Provider: provider}
}

func TestClaims(t *testing.T) {
	idp, now := authtest.New(t), time.Now().Unix()
	for _, c := range []struct {
		oidc   config.OIDC
		claims claims
		want   string
	}{
		{want: "{alice []} <nil>"},
		{claims: claims{"groups": []any{"b", "a", 1, "b"}}, want: "{alice [a b]} <nil>"},
		{claims: claims{"aud": []string{"other", origin + "/"}, "nbf": now + 5, "exp": 1e300}, want: "{alice []} <nil>"},
		{claims: claims{"exp": now - 1}, want: "has expired"},
		{claims: claims{"exp": nil}, want: "no expiry"},
		{claims: claims{"exp": "never"}, want: "no expiry"},
		{claims: claims{"nbf": now + 600}, want: "not valid yet"},
		{claims: claims{"iss": idp.Issuer + "/"}, want: "another issuer"},
		{claims: claims{"aud": nil}, want: "another audience"},
		{claims: claims{"aud": origin + ".example.org"}, want: "another audience"},
		{claims: claims{"aud": resource + "/sql"}, want: "another audience"},
		{claims: claims{"sub": ""}, want: "no sub claim"},
		{claims: claims{"sub": "alice\x00"}, want: "cannot name"},
		{config.OIDC{Audience: "api"}, nil, "another audience than api"},
		{config.OIDC{Audience: "api"}, claims{"aud": "api"}, "{alice []} <nil>"},
		{config.OIDC{Scopes: []string{"a", "b"}}, claims{"scope": "a bb"}, "lacks a scope"},
		{config.OIDC{Scopes: []string{"a", "b"}}, claims{"scope": "b c a"}, "{alice []} <nil>"},
		{config.OIDC{Scopes: []string{"a", "b"}}, claims{"scp": []string{"a", "b"}}, "{alice []} <nil>"},
		{config.OIDC{UserClaim: "email"}, claims{"email": "a@example.com"}, "{a@example.com []} <nil>"},
		{config.OIDC{UserClaim: "email"}, claims{"email": "a@example.com", "email_verified": false}, "not verified"},
		{config.OIDC{GroupsClaim: "realm_access.roles"}, claims{"realm_access": claims{"roles": []string{"a"}}}, "{alice [a]} <nil>"},
		{config.OIDC{GroupsClaim: "https://example.com/roles"}, claims{"https://example.com/roles": "a"}, "{alice [a]} <nil>"},
	} {
		who, err := verifierOf(t, idp, c.oidc).Identify(t.Context(), idp.Token(resource, c.claims))
		if got := fmt.Sprint(who, err); !strings.Contains(got, c.want) || err != nil && !errors.Is(err, ErrRefused) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestATokenForOneServerIsGoodOnlyThere(t *testing.T) {
	idp := authtest.New(t)
	v, token := verifierOf(t, idp, config.OIDC{}), idp.Token(resource+"/sql", nil)
	for _, c := range [][2]string{{"/mcp/sql", ""}, {"/mcp", "audience"}, {"/mcp/files", "audience"}} {
		_, err := v.identify(t.Context(), token, c[0])
		expect(t, c[0], err, c[1])
	}
}

func TestSignatures(t *testing.T) {
	idp := authtest.New(t)
	v := verifierOf(t, idp, config.OIDC{})
	alice, bob := strings.Split(idp.Token(resource, nil), "."), strings.Split(idp.Token(resource, claims{"sub": "bob"}), ".")
	shared, mac := authtest.Encode([]byte(`{"alg":"HS256"}`))+"."+alice[1], hmac.New(sha256.New, nil)
	mac.Write([]byte(shared))
	began := time.Now()
	for name, token := range map[string]string{
		"altered":     alice[0] + "." + bob[1] + "." + alice[2],
		"unsigned":    authtest.Encode([]byte(`{"alg":"none"}`)) + "." + alice[1] + ".",
		"shared key":  shared + "." + authtest.Encode(mac.Sum(nil)),
		"another key": authtest.New(t).Token(resource, claims{"iss": idp.Issuer}),
		"no JWT":      "a.b",
	} {
		for range 20 {
			if _, err := v.Identify(t.Context(), token); !errors.Is(err, ErrRefused) {
				t.Fatalf("%s: %v", name, err)
			}
		}
	}
	if n := idp.Fetches.Load(); n > 1+int64(time.Since(began)/fetchPause) {
		t.Errorf("bad tokens made it fetch the keys %d times", n)
	}
}

func TestKeysThatChangeOrCannotBeHad(t *testing.T) {
	idp := authtest.New(t)
	v := verifierOf(t, idp, config.OIDC{})
	after := func(d time.Duration, token string) error {
		keys := &v.Provider.keys
		keys.fetched, keys.tried, v.passes = keys.fetched.Add(-d), keys.tried.Add(-d), nil
		_, err := v.Identify(t.Context(), token)
		return err
	}
	old := idp.Token(resource, nil)
	idp.Down.Store(true)
	expect(t, "down from the start", after(0, old), "cannot be had")
	idp.Down.Store(false)
	expect(t, "up", after(fetchPause, old), "")
	idp.Rotate()
	expect(t, "a withdrawn key", after(keysFresh, old), "not signed by")
	idp.Rotate()
	current := idp.Token(resource, nil)
	expect(t, "a new key", after(fetchPause, current), "")
	idp.Down.Store(true)
	expect(t, "briefly down", after(keysFresh, current), "")
	expect(t, "long down", after(keysStale, current), "cannot be had")
}

func TestAProviderNeedsHTTPS(t *testing.T) {
	_, err := NewProvider(config.Team{URL: origin, OIDC: &config.OIDC{Issuer: "http://id.example.com"}})
	expect(t, "http", err, "not an https address")
}

func FuzzClaimsNeverMakeTheOwner(f *testing.F) {
	f.Add(`{"iss":"i","sub":"a","exp":1,"aud":["x"],"a":{"b":["g"]}}`)
	f.Add(`{"iss":"i","sub":"","exp":1}`)
	p := &Provider{OIDC: config.OIDC{Issuer: "i", GroupsClaim: "a.b"}}
	f.Fuzz(func(t *testing.T, payload string) {
		if got, err := p.read(rawjson.AsObject(rawjson.Value(payload)), time.Now()); err == nil && (got.who.User == "" || got.expires.IsZero()) {
			t.Errorf("let in as %+v", got)
		}
	})
}
