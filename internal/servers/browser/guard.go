package browser

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/internal/weburl"
)

// A guard lets pages reach public addresses, and those others that its rules name.
type guard []rule

// A rule is one entry of allow. It has a name or networks.
type rule struct {
	name     string // a leading * stands for any text
	networks []netip.Prefix
	port     uint16 // 0 for any
}

func newGuard(allow []string) (guard, error) {
	g := make(guard, len(allow))
	for i, entry := range allow {
		var ok bool
		if g[i], ok = parseRule(strings.ToLower(strings.TrimSpace(entry))); !ok {
			return nil, fmt.Errorf(`allow has %q, which is not a host or a network. Write entries such as "localhost:3000", "*.corp.example" or "10.0.0.0/8"`, entry)
		}
	}
	return g, nil
}

func parseRule(entry string) (rule, bool) {
	if network, err := netip.ParsePrefix(entry); err == nil {
		return rule{networks: []netip.Prefix{network}}, true
	}
	if addr, err := netip.ParseAddr(entry); err == nil {
		return rule{networks: only(addr)}, true
	}
	if !strings.Contains(entry, "://") {
		entry = "//" + entry
	}
	// A path is refused, because it would seem to narrow the rule and cannot.
	u, err := url.Parse(entry)
	if err != nil || u.Hostname() == "" || u.User != nil || strings.Trim(u.Path, "/") != "" {
		return rule{}, false
	}
	port, err := portOf(u)
	r, host := rule{port: port}, canonical(u.Hostname())
	if addr, ok := parseAddr(host); ok {
		r.networks = only(addr)
	} else if host == "localhost" {
		r.networks = only(loopback()...)
	} else {
		r.name = host
	}
	return r, err == nil && !strings.ContainsAny(strings.TrimPrefix(r.name, "*"), "*,;")
}

func (r rule) matches(host string, to netip.AddrPort) bool {
	if r.port != 0 && r.port != to.Port() {
		return false
	}
	if suffix, wild := strings.CutPrefix(r.name, "*"); wild {
		return strings.HasSuffix(host, suffix)
	}
	return r.name == host || slices.ContainsFunc(r.networks, func(n netip.Prefix) bool { return n.Contains(plain(to.Addr())) })
}

// A refusal is the guard's no.
type refusal struct {
	host string
	to   netip.AddrPort
}

// entry returns the narrowest entry of allow that would lift the refusal.
func (r *refusal) entry() string { return endpoint(r.host, r.to.Port()) }

func (r *refusal) Error() string {
	return fmt.Sprintf("%s is refused: %s is a loopback, private or link-local address. To open it, add %q to `allow` in the browser server's config.",
		r.entry(), r.to.Addr(), r.entry())
}

// decide returns a [*refusal] unless a page may connect to the address that host resolved to.
func (g guard) decide(host string, to netip.AddrPort) error {
	if public(to.Addr()) || slices.ContainsFunc(g, func(r rule) bool { return r.matches(host, to) }) {
		return nil
	}
	return &refusal{host, netip.AddrPortFrom(plain(to.Addr()), to.Port())}
}

// dial decides on each address just before it connects to it, so a name that
// resolves differently the second time gains nothing.
func (g guard) dial(ctx context.Context, host string, port uint16) (net.Conn, error) {
	host = canonical(host)
	dialer := net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		to, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		return g.decide(host, to)
	}}
	name := host
	if isLocalhost(host) {
		name = "localhost"
	}
	return dialer.DialContext(ctx, "tcp", endpoint(name, port))
}

// checkURL refuses, before a browser is started for it, a URL that dial is sure to refuse.
func (g guard) checkURL(ctx context.Context, address string) error {
	u := weburl.Parse(address)
	if u == nil || u.Hostname() == "" {
		return fmt.Errorf("%q is not an http or https address, and the browser opens no other kind. Write it as in https://example.com/", text.Clip(address, 200))
	}
	port, err := portOf(u)
	if err != nil {
		return fmt.Errorf("%s is not a port. Use one from 1 to 65535", u.Port())
	}
	host := canonical(u.Hostname())
	var first error
	for _, addr := range resolve(ctx, host) {
		err := g.decide(host, netip.AddrPortFrom(addr, port))
		if err == nil {
			return nil
		}
		first = cmp.Or(first, err)
	}
	return first
}

// portOf returns the port that u gives or its scheme implies, or 0.
func portOf(u *url.URL) (uint16, error) {
	port, err := strconv.ParseUint(cmp.Or(weburl.Port(u), "0"), 10, 16)
	return uint16(port), err
}
