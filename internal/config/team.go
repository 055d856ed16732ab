package config

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"

	"github.com/patchbay/patchbay/internal/weburl"
)

// defaultMaxProcesses is how many child servers may run at once.
const defaultMaxProcesses = 256

// Team says how serve --http is reached from other machines.
type Team struct {
	// URL is the origin at which clients reach Patchbay, such as https://mcp.example.com.
	URL     string `json:"url" expand:"vars"`
	TLSCert string `json:"tls_cert" expand:"path"`
	TLSKey  string `json:"tls_key" expand:"path"`
	// Proxy has the addresses of the proxies that end TLS in Patchbay's place.
	Proxy Networks `json:"proxy"`
	OIDC  *OIDC    `json:"oidc"`

	// Err says why the table cannot be used.
	Err error `json:"-"`
}

// OIDC names the identity provider whose access tokens are let in.
type OIDC struct {
	Issuer string `json:"issuer" expand:"vars"`
	// Audience is what a token's aud must have, if the provider does not put the requested resource there.
	Audience    string `json:"audience" expand:"vars"`
	UserClaim   string `json:"user_claim"`
	GroupsClaim string `json:"groups_claim"`
	// Scopes must all have been granted to a token.
	Scopes Strings `json:"scopes"`
}

// Networks are IP addresses, or ranges of them.
type Networks []netip.Prefix

// UnmarshalJSON reads one network or a list of them.
func (n *Networks) UnmarshalJSON(data []byte) error {
	fault := errors.New(`must be IP addresses or ranges, such as ["127.0.0.1", "10.0.0.0/24"]`)
	var written Strings
	if written.UnmarshalJSON(data) != nil {
		return fault
	}
	for _, s := range written {
		network, err := netip.ParsePrefix(s)
		if addr, notAddr := netip.ParseAddr(s); notAddr == nil {
			network, err = addr.Prefix(addr.BitLen())
		}
		if err != nil {
			return fault
		}
		*n = append(*n, network)
	}
	return nil
}

// Remote reports whether the table sets up a way in from other machines.
func (t *Team) Remote() bool { return t.URL != "" || t.TLSCert != "" || len(t.Proxy) > 0 }

func (src Source) resolveTeam(t *Team) error {
	if err := src.expand(t); err != nil {
		return err
	}
	t.URL = strings.TrimSuffix(strings.TrimSuffix(t.URL, "/"), "/mcp")
	if t.URL != "" {
		if u := weburl.Parse(t.URL); u == nil || !strings.EqualFold(t.URL, u.Scheme+"://"+u.Host) {
			return fmt.Errorf("its url must be a scheme and a host, as in url = %q", "https://mcp.example.com")
		}
		t.URL = strings.ToLower(t.URL)
	}
	switch {
	case (t.TLSCert == "") != (t.TLSKey == ""):
		return errors.New("it has only one of tls_cert and tls_key. Give both")
	case t.OIDC != nil && t.OIDC.Issuer == "":
		return errors.New("its oidc table has no issuer. Add the identity provider's issuer URL")
	case t.OIDC != nil && t.URL == "":
		return errors.New("it has no url, which tokens from the identity provider must name. Add the address that clients use")
	}
	return nil
}

// resolveStore fails the whole config, since to fall back on a local store would split the team's.
func (src Source) resolveStore(cfg *Config) (err error) {
	if cfg.Store == "" {
		return nil
	}
	if cfg.Store, err = src.expandText(cfg.Store); err != nil {
		return &Error{File: cfg.File, Cause: "store cannot be used: " + err.Error()}
	}
	if !strings.HasPrefix(cfg.Store, "postgres://") && !strings.HasPrefix(cfg.Store, "postgresql://") {
		return &Error{File: cfg.File, Cause: "store must be a postgres:// address. Leave it out to keep the store in a file on this machine"}
	}
	return nil
}

// Scope sets this config's pins and approvals apart from those of others in the
// same store. Replicas share theirs, wherever each keeps its file.
func (c *Config) Scope() string {
	if c.Store != "" {
		return ""
	}
	return c.File
}
