// Package weburl judges http and https addresses, for all that must keep a
// credential to the place that it was given for.
package weburl

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

const maxRedirects = 5

// Parse returns address as a URL, or nil unless it is http or https and has a host.
func Parse(address string) *url.URL {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil
	}
	return u
}

// SameOrigin reports whether two URLs have one scheme, host and port. A nil URL has no origin.
func SameOrigin(a, b *url.URL) bool {
	return a != nil && b != nil && a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host)
}

// Port returns the port that u gives or its scheme implies, or "".
func Port(u *url.URL) string {
	return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
}

// IsLoopback reports whether host, which may have a port, can only mean this machine.
func IsLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	if strings.EqualFold(name, "localhost") {
		return true
	}
	addr, err := netip.ParseAddr(name)
	return err == nil && addr.IsLoopback()
}

// SafeRedirect reports whether a redirect, as [http.Client.CheckRedirect] gets it,
// keeps the credentials on their origin, keeps a write from becoming a GET, and is one of few.
func SafeRedirect(next *http.Request, via []*http.Request) bool {
	return SameOrigin(next.URL, via[0].URL) && next.Method == via[0].Method && len(via) <= maxRedirects
}

// StopUnsafeRedirect is a [http.Client.CheckRedirect] that makes any but a [SafeRedirect] the response.
func StopUnsafeRedirect(next *http.Request, via []*http.Request) error {
	if !SafeRedirect(next, via) {
		return http.ErrUseLastResponse
	}
	return nil
}

// Cause returns an HTTP client's error without the address, whose query may hold a key.
func Cause(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}

// OnLoopbackByDefault completes an address to listen at, which may be a port alone.
func OnLoopbackByDefault(address string) string {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		port = address
	}
	return net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port)
}
