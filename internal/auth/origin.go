package auth

import (
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// IsLoopback reports whether host, which may have a port, can only mean this machine.
func IsLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	if strings.EqualFold(name, "localhost") {
		return true
	}
	addr, err := netip.ParseAddr(name)
	return err == nil && addr.IsLoopback()
}

// CheckLocal refuses a request that a web page from elsewhere has made a browser
// send to this machine, directly or by pointing its own name here.
func CheckLocal(r *http.Request) error {
	if !IsLoopback(r.Host) {
		return errors.New("The Host header names another machine. Use localhost or 127.0.0.1.")
	}
	if origin := r.Header.Get("Origin"); origin != "" {
		if u, err := url.Parse(origin); err != nil || !IsLoopback(u.Host) {
			return errors.New("The request comes from a web page on another site, which may not use Patchbay.")
		}
	}
	return nil
}
