package oauth

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

// The ways in which a client proves itself to a token endpoint.
const (
	methodNone  = "none"
	methodBasic = "client_secret_basic"
	methodPost  = "client_secret_post"
)

// A client is who Patchbay is to an authorization server.
type client struct {
	ID string `json:"id"`
	// Secret is from a dynamic registration. One from the config stays there, where it can be rotated.
	Secret string `json:"secret,omitzero"`
	// Basic sends the secret in a header, and not in the form.
	Basic bool `json:"basic,omitzero"`
}

func (l *Login) secretOf(c client) string {
	if given := l.server.OAuth; given.ClientID == c.ID {
		return given.ClientSecret
	}
	return c.Secret
}

// method picks the first of methods that issuer takes. RFC 8414 makes Basic the default.
func method(issuer *oauthex.AuthServerMeta, methods ...string) string {
	for _, m := range methods {
		if slices.Contains(issuer.TokenEndpointAuthMethodsSupported, m) {
			return m
		}
	}
	return methodBasic
}

// identify finds a client in the specification's order: one that was registered
// by hand, a metadata document, a dynamic registration. old is the previous login.
func (l *Login) identify(ctx context.Context, issuer *oauthex.AuthServerMeta, old record, callback string, scopes []string) (client, error) {
	given := l.server.OAuth
	switch {
	case given.ClientID != "":
		if old.Client.ID == given.ClientID && old.Issuer != issuer.Issuer && given.Issuer == "" {
			return client{}, fmt.Errorf("its `client_id` belongs to %q, and it now names %q as its authorization server. "+
				"If you trust that one with the same client, run %s first", old.Issuer, issuer.Issuer, l.command("logout"))
		}
		return client{ID: given.ClientID, Basic: given.ClientSecret != "" && method(issuer, methodBasic, methodPost) == methodBasic}, nil
	case given.ClientMetadataURL != "" && issuer.ClientIDMetadataDocumentSupported:
		if u, err := url.Parse(given.ClientMetadataURL); err != nil || u.Scheme != "https" || len(u.Path) < 2 {
			return client{}, fmt.Errorf("its `client_metadata_url` must be an HTTPS address with a path, such as %q", "https://example.com/patchbay.json")
		}
		return client{ID: given.ClientMetadataURL}, nil
	case issuer.RegistrationEndpoint != "":
		return l.register(ctx, issuer, callback, scopes)
	}
	return client{}, fmt.Errorf("%q does not register clients by itself. %s", issuer.Issuer, l.registerByHand(issuer))
}

// register follows RFC 7591. Each login registers anew: an issuer that has dropped
// a client, or minds a new port, says so only in the browser, where Patchbay cannot see it.
func (l *Login) register(ctx context.Context, issuer *oauthex.AuthServerMeta, callback string, scopes []string) (client, error) {
	asked := methodNone
	if len(issuer.TokenEndpointAuthMethodsSupported) > 0 {
		asked = method(issuer, methodNone, methodBasic, methodPost)
	}
	made, err := oauthex.RegisterClient(ctx, issuer.RegistrationEndpoint, &oauthex.ClientRegistrationMetadata{
		ClientName: "Patchbay", ApplicationType: "native", RedirectURIs: []string{callback}, Scope: strings.Join(scopes, " "),
		GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"}, TokenEndpointAuthMethod: asked,
	}, l.http)
	if err != nil {
		return client{}, fmt.Errorf("%q did not register Patchbay: %s. %s", issuer.Issuer, describe(err.Error(), ""), l.registerByHand(issuer))
	}
	if made.TokenEndpointAuthMethod != "" {
		asked = made.TokenEndpointAuthMethod
	} else if asked == methodNone && made.ClientSecret != "" {
		asked = method(issuer, methodNone, methodBasic, methodPost)
	}
	if asked == methodNone || made.ClientSecret == "" {
		return client{ID: made.ClientID}, nil
	}
	return client{ID: made.ClientID, Secret: made.ClientSecret, Basic: asked == methodBasic}, nil
}

func (l *Login) registerByHand(issuer *oauthex.AuthServerMeta) string {
	advice := fmt.Sprintf("Register a client there with a callback such as http://127.0.0.1:8976/callback, "+
		"and set `client_id`, `callback_url` and any `client_secret` in [mcp_servers.%s.oauth]", l.server.Name)
	if issuer.ClientIDMetadataDocumentSupported {
		advice += ". Or publish a client metadata document, and set `client_metadata_url`"
	}
	return advice
}
