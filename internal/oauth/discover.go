package oauth

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	sdkauth "github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/weburl"
)

const (
	wellKnown   = "/.well-known/oauth-protected-resource"
	maxMetadata = 1 << 20
)

// A challenge is what a refusal's WWW-Authenticate header says of bearer tokens.
type challenge struct {
	metadataURL  string
	scopes       []string
	insufficient bool
}

func challengeOf(h http.Header) challenge {
	all, _ := oauthex.ParseWWWAuthenticate(h.Values("WWW-Authenticate")) // discovery works without one
	for _, c := range all {
		if c.Scheme == "bearer" {
			return challenge{c.Params["resource_metadata"], strings.Fields(c.Params["scope"]), c.Params["error"] == "insufficient_scope"}
		}
	}
	return challenge{}
}

// findResource returns the server's metadata (RFC 9728). A server of revision
// 2025-03-26 has none, and is its own authorization server.
func (l *Login) findResource(ctx context.Context, c challenge) (*oauthex.ProtectedResourceMetadata, error) {
	server, err := url.Parse(l.server.URL)
	if err != nil {
		return nil, err
	}
	origin, path := server.Scheme+"://"+strings.ToLower(server.Host), server.EscapedPath()
	places := []string{origin + wellKnown + strings.TrimSuffix(path, "/"), origin + wellKnown}
	if c.metadataURL != "" {
		places = slices.Insert(places, 0, c.metadataURL)
	}
	for _, place := range slices.Compact(places) {
		resource, err := l.readResource(ctx, place)
		switch {
		case err != nil:
			return nil, fmt.Errorf("its metadata was not read: %w", err)
		case resource == nil:
			continue
		case !covers(resource.Resource, server) && resource.Resource != l.server.OAuthResource:
			return nil, fmt.Errorf("its metadata asks for a token for %q, which is another resource. Correct its `url`, or, "+
				"if you trust it with such a token, name that resource in `oauth_resource`", resource.Resource)
		case len(resource.AuthorizationServers) == 0:
			return nil, errors.New("its metadata names no authorization server. Give it a token in `bearer_token_env_var` or `http_headers`")
		}
		return resource, nil
	}
	return &oauthex.ProtectedResourceMetadata{Resource: origin + path, AuthorizationServers: []string{origin}}, nil
}

// readResource returns nil if there is no metadata at address. The SDK's function
// for this needs the resource's exact name beforehand, and [covers] takes several.
func (l *Login) readResource(ctx context.Context, address string) (*oauthex.ProtectedResourceMetadata, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	resp, err := l.http.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode >= http.StatusInternalServerError {
		return nil, fmt.Errorf("%s answered %s. Try again later", address, resp.Status)
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxMetadata))
	resource := new(oauthex.ProtectedResourceMetadata)
	if err != nil || resp.StatusCode != http.StatusOK || rawjson.Decode(body, resource) != nil || resource.Resource == "" {
		return nil, err
	}
	return resource, nil
}

// covers reports whether resource is the server's URL, or one above it on the same origin.
func covers(resource string, server *url.URL) bool {
	u, err := url.Parse(resource)
	if err != nil || u.Scheme != server.Scheme || !strings.EqualFold(u.Hostname(), server.Hostname()) || weburl.Port(u) != weburl.Port(server) {
		return false
	}
	return strings.HasPrefix(server.EscapedPath()+"/", strings.TrimSuffix(u.EscapedPath(), "/")+"/")
}

// findIssuer returns the metadata of the first authorization server offered, or of the one that the config names.
func (l *Login) findIssuer(ctx context.Context, offered []string) (*oauthex.AuthServerMeta, error) {
	name := offered[0]
	if want := l.server.OAuth.Issuer; want != "" {
		i := slices.IndexFunc(offered, func(s string) bool { return strings.TrimSuffix(s, "/") == strings.TrimSuffix(want, "/") })
		if i < 0 {
			return nil, fmt.Errorf("its authorization server is %q, and the config expects %q. If you trust the new one, change `authorization_server_issuer`", name, want)
		}
		name = offered[i]
	}
	issuer, err := sdkauth.GetAuthServerMetadata(ctx, name, l.http)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the metadata of its authorization server %q cannot be used: %w. Tell whoever runs the server", name, err)
	case issuer == nil:
		return nil, fmt.Errorf("it offers no OAuth login: %q publishes no metadata for one. If it needs a token, give that in `bearer_token_env_var` or `http_headers`", name)
	case !slices.Contains(issuer.CodeChallengeMethodsSupported, "S256"):
		return nil, fmt.Errorf("its authorization server %q does not declare PKCE with S256, without which a login could be stolen. Give the server a token in `bearer_token_env_var`", name)
	}
	for _, endpoint := range []string{issuer.AuthorizationEndpoint, issuer.TokenEndpoint} {
		if err := (guard{l.server.URL}).check(endpoint); err != nil {
			return nil, fmt.Errorf("an endpoint of its authorization server is refused: %w. Tell whoever runs the server", err)
		}
	}
	return issuer, nil
}
