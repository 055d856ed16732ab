package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/patchbay/patchbay/internal/store"
	"github.com/patchbay/patchbay/tool"
)

const (
	tokenPrefix = "pbt_"
	idLength    = 12
	maxName     = 256
	// trustToken is how long a process goes by what the store last said of a token.
	trustToken = 500 * time.Millisecond
)

// hashOf returns all that is stored of a token. Tokens are random, so it needs no salt.
func hashOf(token string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(token))) }

// A Token describes a team member's access token. It cannot be used as one.
type Token struct {
	ID      string    `json:"id"`
	User    string    `json:"user"`
	Groups  []string  `json:"groups"`
	Created time.Time `json:"created"`
	// Expires is zero for a token that lasts until it is revoked.
	Expires time.Time `json:"expires,omitzero"`

	hash string
}

// Tokens are those of all team members, on every process that shares the store.
type Tokens struct{ Store *store.Store }

// CheckMember refuses an identity that no team member can have. That with no name is the owner's.
func CheckMember(who tool.Identity) error {
	for _, name := range append([]string{who.User}, who.Groups...) {
		if name == "" || len(name) > maxName || name != strings.TrimSpace(name) || !utf8.ValidString(name) ||
			strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) }) {
			return fmt.Errorf("%.40q cannot name a user or a group. Use 1 to %d bytes of printable text, with no space at either end", name, maxName)
		}
	}
	return nil
}

// Create returns a new token, which cannot be shown again. A lifetime of 0 has no end.
func (t Tokens) Create(ctx context.Context, who tool.Identity, lifetime time.Duration) (secret string, _ Token, _ error) {
	if err := CheckMember(who); err != nil {
		return "", Token{}, err
	}
	secret = tokenPrefix + rand.Text()
	hash, expires := hashOf(secret), int64(0)
	token := Token{ID: hash[:idLength], User: who.User, Groups: asSet(who.Groups), Created: time.Now(), hash: hash}
	if lifetime != 0 {
		token.Expires = token.Created.Add(lifetime)
		expires = token.Expires.UnixMicro()
	}
	_, err := t.Store.Exec(ctx, `INSERT INTO tokens (hash, who, member_of, created, expires) VALUES (?, ?, ?, ?, ?)`,
		hash, token.User, strings.Join(token.Groups, "\n"), token.Created.UnixMicro(), expires)
	return secret, token, err
}

// asSet orders groups, so that the same ones always make the same identity.
func asSet(groups []string) []string { return slices.Compact(slices.Sorted(slices.Values(groups))) }

// List returns the tokens that have not been revoked, by user and then by age.
func (t Tokens) List(ctx context.Context) ([]Token, error) {
	return t.read(ctx, `ORDER BY who, created`)
}

func (t Tokens) read(ctx context.Context, clause string, args ...any) ([]Token, error) {
	type row struct {
		Token
		groups  string
		expires int64
	}
	rows, err := store.All(ctx, t.Store, func(r *row) []any { return []any{&r.hash, &r.User, &r.groups, store.Time(&r.Created), &r.expires} },
		`SELECT hash, who, member_of, created, expires FROM tokens `+clause, args...)
	if err != nil {
		return nil, err
	}
	tokens := make([]Token, len(rows))
	for i, r := range rows {
		r.ID, r.Groups = r.hash[:idLength], strings.FieldsFunc(r.groups, func(c rune) bool { return c == '\n' })
		if r.expires != 0 {
			r.Expires = time.UnixMicro(r.expires)
		}
		tokens[i] = r.Token
	}
	return tokens, nil
}

// Revoke deletes a token, given itself or its id, or all tokens of a user, and
// returns them. Once it has returned, no process lets them in.
func (t Tokens) Revoke(ctx context.Context, which string) ([]Token, error) {
	tokens, err := t.read(ctx, `WHERE hash = ? OR SUBSTR(hash, 1, ?) = ? OR who = ?`, hashOf(which), idLength, which, which)
	if err != nil || len(tokens) == 0 {
		return nil, err
	}
	for _, token := range tokens {
		if _, err := t.Store.Exec(ctx, `DELETE FROM tokens WHERE hash = ?`, token.hash); err != nil {
			return nil, err
		}
	}
	select {
	case <-time.After(trustToken):
		return tokens, nil
	case <-ctx.Done():
		return tokens, ctx.Err()
	}
}

func (t Tokens) verify(ctx context.Context, secret string) (pass, error) {
	asked := time.Now()
	found, err := t.read(ctx, `WHERE hash = ?`, hashOf(secret))
	if err != nil {
		return pass{}, err
	}
	if len(found) == 0 {
		return pass{}, refusal("is unknown, or has been revoked")
	}
	token := found[0]
	return pass{who: tool.Identity{User: token.User, Groups: token.Groups}, expires: token.Expires, recheck: asked.Add(trustToken)}, nil
}
