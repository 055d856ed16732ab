package auth

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-jose/go-jose/v4"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/weburl"
)

const (
	// Keys are fetched again when they are keysFresh old, so that a withdrawn one stops working.
	keysFresh = 5 * time.Minute
	// While the provider cannot be reached, its last keys serve until they are keysStale old.
	keysStale = time.Hour
	// fetchPause keeps tokens with made-up keys from flooding the provider.
	fetchPause  = time.Second
	maxDocument = 1 << 20
)

// A keyring has the signing keys that an issuer publishes.
type keyring struct {
	issuer string

	mu             sync.Mutex
	keys           []jose.JSONWebKey
	fetched, tried time.Time
	err            error // of the last try
}

// verify returns the payload of a token that one of the keys has signed.
func (k *keyring) verify(ctx context.Context, signed *jose.JSONWebSignature) ([]byte, error) {
	header := signed.Signatures[0].Header
	for _, maxAge := range []time.Duration{keysFresh, 0} { // the provider may have a new key
		keys, err := k.get(ctx, maxAge)
		for _, key := range keys {
			if header.KeyID != "" && key.KeyID != header.KeyID || key.Algorithm != "" && key.Algorithm != header.Algorithm {
				continue
			}
			if payload, err := signed.Verify(key); err == nil {
				return payload, nil
			}
		}
		if err != nil {
			return nil, fmt.Errorf("the keys of %s cannot be had: %w", k.issuer, err)
		}
	}
	return nil, refusal("is not signed by %s", k.issuer)
}

// get returns the keys, and an error too if they are older than maxAge because a fetch failed.
func (k *keyring) get(ctx context.Context, maxAge time.Duration) ([]jose.JSONWebKey, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if time.Since(k.fetched) < maxAge {
		return k.keys, nil
	}
	if time.Since(k.tried) >= fetchPause {
		keys, err := k.fetch(ctx)
		if k.tried, k.err = time.Now(), err; err == nil {
			k.keys, k.fetched = keys, k.tried
		}
	}
	if time.Since(k.fetched) > keysStale {
		return nil, k.err
	}
	return k.keys, k.err
}

func (k *keyring) fetch(ctx context.Context) ([]jose.JSONWebKey, error) {
	about, err := fetchJSON(ctx, strings.TrimSuffix(k.issuer, "/")+"/.well-known/openid-configuration")
	if err != nil {
		return nil, err
	}
	if named := about.Text("issuer"); named != k.issuer {
		return nil, fmt.Errorf("it calls itself %q. If that is right, make it the issuer in the config, exactly", named)
	}
	set, err := fetchJSON(ctx, about.Text("jwks_uri"))
	if err != nil {
		return nil, err
	}
	var keys []jose.JSONWebKey
	for _, raw := range rawjson.AsArray(set.Get("keys")) {
		// A key of an unknown type must not spoil the others.
		if key := new(jose.JSONWebKey); key.UnmarshalJSON(raw) == nil && key.IsPublic() && slices.Contains([]string{"", "sig"}, key.Use) {
			keys = append(keys, *key)
		}
	}
	if keys == nil {
		return nil, errors.New("it publishes no signing key")
	}
	return keys, nil
}

func checkSecure(address string) error {
	if u := weburl.Parse(address); u == nil || u.Scheme != "https" && !weburl.IsLoopback(u.Host) {
		return fmt.Errorf("%q is not an https address, which signing in needs", address)
	}
	return nil
}

func fetchJSON(ctx context.Context, address string) (rawjson.Object, error) {
	if err := checkSecure(address); err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	client := http.Client{CheckRedirect: func(next *http.Request, _ []*http.Request) error { return checkSecure(next.URL.String()) }}
	resp, err := client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxDocument))
	if err != nil {
		return nil, err
	}
	if document := rawjson.AsObject(body); resp.StatusCode == http.StatusOK && document != nil {
		return document, nil
	}
	return nil, fmt.Errorf("%s answers with %s, and not with the JSON that was asked for", address, resp.Status)
}
