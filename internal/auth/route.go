package auth

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/weburl"
)

// CheckAddress refuses to have the gate listen where it would be open to other
// machines with no token, or where they would send theirs in the clear.
func (g *Gate) CheckAddress(address string) error {
	team := &g.Team
	switch {
	case g.Verifier == nil && team.Remote():
		return errors.New("[team] sets up a way in from other machines, and they always need a token. Leave out --no-auth")
	case weburl.IsLoopback(address):
		return nil
	case g.Verifier == nil:
		return fmt.Errorf("%s can be reached from other machines, which always need a token. Leave out --no-auth, or use a loopback address, such as 127.0.0.1:8931", address)
	case team.TLSCert == "" && len(team.Proxy) == 0:
		return fmt.Errorf("%s can be reached from other machines, whose tokens would travel in the clear. "+
			"Under [team] in the config, set tls_cert and tls_key, or name the proxy that ends TLS, as in proxy = %q", address, "10.0.0.5")
	}
	return nil
}

// CheckRoute refuses a request that has come by a way that the config does not name, or from another site's page.
func (g *Gate) CheckRoute(r *http.Request) error {
	team := &g.Team
	if !team.Remote() {
		return CheckLocal(r)
	}
	remote, _ := netip.ParseAddrPort(r.RemoteAddr)
	peer := remote.Addr().Unmap().WithZone("")
	// A proxy may put any name in Host, and no page can point its own name at a certificate.
	if r.TLS == nil && !slices.ContainsFunc(team.Proxy, func(p netip.Prefix) bool { return p.Contains(peer) }) {
		if !peer.IsLoopback() {
			return fmt.Errorf("The request came without TLS from %s, which is not a proxy that the config names. Use the team's address.", peer)
		}
		if _, host, _ := strings.Cut(team.URL, "://"); !weburl.IsLoopback(r.Host) && (host == "" || !strings.EqualFold(r.Host, host)) {
			return errors.New("The Host header names another machine. Use the team's address, or name the proxy under [team] in the config.")
		}
	}
	if origin := r.Header.Get("Origin"); origin != team.URL {
		return checkLocalOrigin(origin)
	}
	return nil
}

// CheckLocal refuses a request that a web page from elsewhere has made a browser
// send to this machine, directly or by pointing its own name here.
func CheckLocal(r *http.Request) error {
	if !weburl.IsLoopback(r.Host) {
		return errors.New("The Host header names another machine. Use localhost or 127.0.0.1. A proxy must be named under [team] in the config.")
	}
	return checkLocalOrigin(r.Header.Get("Origin"))
}

func checkLocalOrigin(origin string) error {
	if origin == "" {
		return nil
	}
	if u, err := url.Parse(origin); err != nil || !weburl.IsLoopback(u.Host) {
		return errors.New("The request comes from a web page on another site, which may not use Patchbay.")
	}
	return nil
}
