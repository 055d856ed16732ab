// Package auth decides who may reach Patchbay over HTTP.
package auth

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"net/http"
	"strings"

	"github.com/patchbay/patchbay/internal/secret"
)

// ownerSecret is the name under which the owner's token is kept.
const ownerSecret = "patchbay-http"

// OwnerToken returns the bearer token of the person who runs Patchbay, which it makes at first use.
func OwnerToken(vault secret.Vault) (string, error) {
	token, err := vault.Get(ownerSecret)
	if !errors.Is(err, secret.ErrNotFound) {
		return token, err
	}
	if _, err := vault.Set(ownerSecret, "pb_"+rand.Text()); err != nil {
		return "", err
	}
	return vault.Get(ownerSecret) // another process may have made one too
}

// Bearer returns a request's bearer token, or "".
func Bearer(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// Equal compares tokens in constant time.
func Equal(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
