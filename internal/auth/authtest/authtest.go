// Package authtest has a certificate and an OpenID Connect provider for tests. It signs with
// the standard library alone, so it shares no code with what checks its tokens.
package authtest

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"
)

// Claims are a token's. A nil value leaves a claim out.
type Claims map[string]any

// A Provider publishes its metadata and one signing key on loopback.
type Provider struct {
	Issuer string
	// Down makes it answer with 503.
	Down atomic.Bool
	// Fetches counts the requests for its keys.
	Fetches atomic.Int64

	tb  testing.TB
	key atomic.Pointer[rsa.PrivateKey]
}

// New starts a provider, which stops with the test.
func New(tb testing.TB) *Provider {
	p := &Provider{tb: tb}
	p.Rotate()
	server := httptest.NewServer(p)
	tb.Cleanup(server.Close)
	p.Issuer = server.URL
	return p
}

func (p *Provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	switch {
	case p.Down.Load():
		w.WriteHeader(http.StatusServiceUnavailable)
	case r.URL.Path == "/.well-known/openid-configuration":
		fmt.Fprintf(w, `{"issuer":%q,"jwks_uri":"%[1]s/keys","authorization_endpoint":"%[1]s/authorize","token_endpoint":"%[1]s/token",`+
			`"response_types_supported":["code"],"subject_types_supported":["public"],"id_token_signing_alg_values_supported":["RS256"]}`, p.Issuer)
	case r.URL.Path == "/keys":
		p.Fetches.Add(1)
		key := p.key.Load()
		fmt.Fprintf(w, `{"keys":[{"kty":"future"},{"kty":"RSA","use":"sig","alg":"RS256","kid":%q,"e":"AQAB","n":%q}]}`, keyID(key), Encode(key.N.Bytes()))
	default:
		w.WriteHeader(http.StatusNotFound)
	}
}

// Rotate withdraws the signing key, and makes a new one.
func (p *Provider) Rotate() {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	check(p.tb, err)
	p.key.Store(key)
}

// Token returns an access token for alice that lasts an hour, unless changes say otherwise.
func (p *Provider) Token(audience string, changes Claims) string {
	claims := Claims{"iss": p.Issuer, "sub": "alice", "aud": audience, "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(claims, changes)
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	payload, err := json.Marshal(claims)
	check(p.tb, err)
	key := p.key.Load()
	signed := Encode(fmt.Appendf(nil, `{"alg":"RS256","typ":"at+jwt","kid":%q}`, keyID(key))) + "." + Encode(payload)
	sum := sha256.Sum256([]byte(signed))
	signature, err := rsa.SignPKCS1v15(nil, key, crypto.SHA256, sum[:])
	check(p.tb, err)
	return signed + "." + Encode(signature)
}

// Encode returns data as a part of a JWT.
func Encode(data []byte) string { return base64.RawURLEncoding.EncodeToString(data) }

func keyID(key *rsa.PrivateKey) string { return Encode(key.N.Bytes()[:9]) }

func check(tb testing.TB, err error) {
	if err != nil {
		tb.Fatal(err)
	}
}
