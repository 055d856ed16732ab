package auth

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/tool"
)

const (
	// trustSignature is how long a token is spared another check of its signature.
	trustSignature = time.Minute
	// clockSkew is how far the provider's clock may be ahead. A token gets no time past its expiry.
	clockSkew = time.Minute
)

var errScope = refusal("lacks a scope that is needed here")

// algorithms are those with a public key. With a shared one, whoever can check a token can make one.
var algorithms = []jose.SignatureAlgorithm{
	jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.PS384, jose.PS512, jose.ES256, jose.ES384, jose.ES512, jose.EdDSA,
}

// A Provider checks the access tokens of an OpenID Connect provider, which must be signed JWTs.
type Provider struct {
	config.OIDC
	// origin is Patchbay's own, as clients know it.
	origin string
	keys   keyring
}

// NewProvider returns the team's provider, or nil if it has none. It contacts nobody.
func NewProvider(team config.Team) (*Provider, error) {
	if team.OIDC == nil {
		return nil, nil
	}
	for _, address := range []string{team.OIDC.Issuer, team.URL} {
		if err := checkSecure(address); err != nil {
			return nil, err
		}
	}
	return &Provider{OIDC: *team.OIDC, origin: team.URL, keys: keyring{issuer: team.OIDC.Issuer}}, nil
}

func (p *Provider) verify(ctx context.Context, token string) (pass, error) {
	signed, err := jose.ParseSignedCompact(token, algorithms)
	if err != nil {
		return pass{}, refusal("is neither Patchbay's nor a JWT signed with a public key")
	}
	payload, err := p.keys.verify(ctx, signed)
	if err != nil {
		return pass{}, err
	}
	return p.read(rawjson.AsObject(payload), time.Now())
}

// read judges the claims of a token whose signature holds.
func (p *Provider) read(claims rawjson.Object, now time.Time) (pass, error) {
	userClaim := cmp.Or(p.UserClaim, "sub")
	who := tool.Identity{User: claims.Text(userClaim), Groups: asSet(texts(claim(claims, cmp.Or(p.GroupsClaim, "groups"))))}
	granted := strings.Fields(strings.Join(slices.Concat(texts(claims.Get("scope")), texts(claims.Get("scp"))), " "))
	expires, notBefore := date(claims.Get("exp")), date(claims.Get("nbf"))
	switch {
	case claims.Text("iss") != p.Issuer:
		return pass{}, refusal("is from another issuer")
	case expires.IsZero():
		return pass{}, refusal("has no expiry")
	case notBefore.After(now.Add(clockSkew)):
		return pass{}, refusal("is not valid yet")
	case who.User == "":
		return pass{}, refusal("has no %s claim to name its user", userClaim)
	case userClaim == "email" && rawjson.Plain(claims.Get("email_verified")) == "false":
		return pass{}, refusal("has an email address that is not verified")
	}
	if err := CheckMember(who); err != nil {
		return pass{}, fmt.Errorf("%w is unfit: %w", ErrRefused, err)
	}
	audience := texts(claims.Get("aud"))
	scoped := !slices.ContainsFunc(p.Scopes, func(scope string) bool { return !slices.Contains(granted, scope) })
	return pass{who: who, expires: expires, recheck: now.Add(trustSignature), at: func(path string) error {
		if !slices.ContainsFunc(audience, func(resource string) bool { return p.isResource(resource, path) }) {
			return refusal("is meant for another audience than %s", cmp.Or(p.Audience, p.origin+mcpPath))
		}
		if !scoped {
			return errScope
		}
		return nil
	}}, nil
}

// isResource reports whether a token for resource is good at path. One for a single server is good nowhere else.
func (p *Provider) isResource(resource, path string) bool {
	if p.Audience != "" {
		return resource == p.Audience
	}
	rest, ours := strings.CutPrefix(strings.TrimSuffix(resource, "/"), p.origin)
	return ours && (rest == "" || rest == mcpPath || rest == strings.TrimSuffix(path, "/"))
}

// claim finds a claim by its name, or else by a path with dots, such as realm_access.roles.
func claim(claims rawjson.Object, name string) rawjson.Value {
	if outer, inner, nested := strings.Cut(name, "."); nested && !claims.Has(name) {
		return claim(claims.Object(outer), inner)
	}
	return claims.Get(name)
}

// date reads seconds since 1970, and gives the zero time for anything else.
func date(v rawjson.Value) time.Time {
	const farOff = 1 << 40
	var seconds float64
	if rawjson.Decode(v, &seconds) != nil || seconds <= 0 {
		return time.Time{}
	}
	return time.Unix(int64(min(seconds, farOff)), 0)
}

// texts reads a claim that is a string or a list, less what is empty or no string.
func texts(v rawjson.Value) []string {
	return slices.DeleteFunc(rawjson.Strings(v), func(s string) bool { return s == "" })
}
