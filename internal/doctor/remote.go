package doctor

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/patchbay/patchbay/internal/oauth"
	"github.com/patchbay/patchbay/internal/upstream"
)

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// remoteFault explains why a URL did not answer as an MCP server.
func (x *exam) remoteFault(ctx context.Context, p *patient, err error) *Finding {
	address, _ := url.Parse(p.server.URL) // the config has checked it
	if login, ok := errors.AsType[*oauth.Error](err); ok && login.Certain {
		return fault("auth", "it needs a login that works.").because(login.Error()).fix("%s", login.Advice)
	}
	if status, ok := errors.AsType[*upstream.StatusError](err); ok {
		return x.statusFault(ctx, p, address, status).because(status.Error())
	}
	proxy, _ := http.ProxyFromEnvironment(&http.Request{URL: address})
	return networkFault(address, proxy, err).because(err.Error())
}

// networkFault explains a request that got no response. The proxy may be nil.
func networkFault(address, proxy *url.URL, err error) *Finding {
	op, _ := errors.AsType[*net.OpError](err)
	invalid, isInvalid := errors.AsType[x509.CertificateInvalidError](err)
	switch host := address.Hostname(); {
	case proxy != nil && op != nil && op.Op == "proxyconnect":
		return fault("proxy", "the proxy %s cannot be reached.", proxy.Host).fix("Correct HTTPS_PROXY and HTTP_PROXY, or add %s to NO_PROXY.", host)
	case is[*net.DNSError](err):
		return fault("dns", "the name %s cannot be resolved.", host).fix("Check the url's spelling, and connect any VPN that it needs.")
	case is[x509.HostnameError](err):
		return fault("tls", "its certificate is not for %s.", host).fix("Use the name that is on the certificate in the url.")
	case isInvalid && invalid.Reason == x509.Expired:
		return fault("tls", "its certificate has expired, or is not valid yet.").fix("Check this machine's clock, and have the server's owner renew it.")
	case is[*tls.CertificateVerificationError](err):
		return fault("tls", "its certificate comes from an issuer that this machine does not trust.").
			fix("If you trust the issuer, such as a company's proxy, name its certificate in SSL_CERT_FILE, and in NODE_EXTRA_CA_CERTS for hosts built on Node.")
	case errors.Is(err, http.ErrSchemeMismatch), is[tls.RecordHeaderError](err):
		return fault("tls", "%s does not speak TLS.", address.Host).fix("Start the url with http://, or use the server's https port.")
	case op != nil && op.Op == "dial" && strings.Contains(op.Error(), "refused"): // the error's number differs on Windows
		return fault("connect", "nothing listens at %s: the connection was refused.", address.Host).fix("Start the server, or correct the port in the url.")
	case strings.Contains(err.Error(), "it redirects to"):
		return fault("http", "it redirects to another address, where its headers must not follow.").fix("If that address is right, make it the url.")
	case proxy != nil:
		return fault("proxy", "the proxy %s did not let the request through.", proxy.Host).fix("Give the proxy's user and password in its variable, or add %s to NO_PROXY.", host)
	}
	return fault("connect", "%s did not answer as an MCP server.", address.Host).fix("Check the url, the network, and that the server is running.")
}

func (x *exam) statusFault(ctx context.Context, p *patient, address *url.URL, status *upstream.StatusError) *Finding {
	switch code := status.Code; {
	case code == http.StatusUnauthorized:
		return x.unauthorized(p, status)
	case code == http.StatusForbidden:
		return fault("auth", "it forbids this client (403).").fix("Give the token the scopes that the server needs, and check any limit on addresses or organisations.")
	case code == http.StatusProxyAuthRequired:
		return fault("proxy", "the proxy wants a login (407).").fix("Give its user and password in HTTP_PROXY and HTTPS_PROXY.")
	case code == http.StatusTooManyRequests, code >= http.StatusInternalServerError:
		return fault("http", "it is failing or overloaded (%d).", code).fix("Try again later, and read the server's own log.")
	case code == http.StatusBadRequest && strings.Contains(status.Body, "HTTPS"):
		return fault("tls", "%s speaks only TLS.", address.Host).fix("Start the url with https://.")
	}
	f := fault("http", "there is no MCP endpoint at that path (%d).", status.Code)
	if status.Code < http.StatusMultipleChoices {
		f = fault("http", "that address is a web page or another API, and no MCP endpoint.")
	}
	if found := x.nearbyEndpoint(ctx, p, *address); found != "" {
		return f.fix("It answers at %s. Make that the url.", found)
	}
	return f.fix("Look up the url in the server's docs. Most end in /mcp.")
}

func (x *exam) unauthorized(p *patient, status *upstream.StatusError) *Finding {
	hasLogin := strings.Contains(status.Header.Get("WWW-Authenticate"), "resource_metadata")
	switch {
	case len(p.server.Headers) > 0:
		return fault("auth", "it rejects the token (401).").fix("Renew the token, and check that its header has the form that the server wants, such as Bearer TOKEN.")
	case p.entry != nil && (hasLogin || p.entry.HostOnly() != ""):
		return warning("auth", "it wants a login (401), which %s holds and doctor cannot use.", x.title()).fix("If it fails there too, log in to it again in %s.", x.title())
	case x.Host == nil || x.Host.TOML():
		return fault("auth", "it wants a token, and none was sent (401).").fix("Put the token in a variable, and set %s.", x.setting("bearer_token_env_var", "NAME"))
	}
	return fault("auth", "it wants a token, and none was sent (401).").fix("Add an Authorization header under \"headers\".")
}

// nearbyEndpoint tries the usual paths on the same server, and returns the one that answers, or "".
func (x *exam) nearbyEndpoint(ctx context.Context, p *patient, address url.URL) string {
	ctx, cancel := context.WithTimeout(ctx, min(x.Patience, 5*time.Second))
	defer cancel()
	tried := map[string]bool{address.Path: true}
	for _, address.Path = range []string{path.Join("/", address.Path, "mcp"), "/mcp", "/sse"} {
		if tried[address.Path] {
			continue
		}
		tried[address.Path] = true
		table := p.server.Clone()
		table.URL = address.String()
		server := x.connect(p, table)
		err := server.Refresh(ctx, "")
		if server.Close(); err == nil {
			return address.Redacted()
		}
	}
	return ""
}

// wrongTransport finds a URL that Patchbay reached, but not in the way that the host would try.
func (x *exam) wrongTransport(p *patient) *Finding {
	raw, speaks := p.entry.Raw, p.listing.Transport
	switch declared := raw.Text("type"); {
	case speaks == "sse" && x.Host.Launch.NoSSE:
		return fault("transport", "it speaks only the older HTTP+SSE, which %s does not.", x.title()).
			fix("Use its /mcp address if it has one, or run `patchbay install %s --move`: Patchbay speaks both.", x.Host.Name)
	case speaks == "sse" && raw.Has("httpUrl"):
		return fault("transport", "it speaks HTTP+SSE, and httpUrl means Streamable HTTP.").fix(`Write "url" in place of "httpUrl".`)
	case speaks == "sse" && declared == "http" && x.Host.Launch.NeedsType:
		return fault("transport", "it speaks HTTP+SSE, and its type says Streamable HTTP.").fix(`Set "type": "sse".`)
	case speaks == "http" && declared == "sse" && !x.Host.TOML():
		return fault("transport", "it speaks Streamable HTTP, and its type says HTTP+SSE.").fix(`Set "type": "http".`)
	}
	return nil
}
