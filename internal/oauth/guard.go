package oauth

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"github.com/patchbay/patchbay/internal/weburl"
)

// requestTimeout bounds each request to an authorization server, and so how long a login's lock is held.
const requestTimeout = 15 * time.Second

// A guard judges the addresses that a server names for its login. They are
// the server's word, so they must not lead to this machine's own services.
type guard struct{ server string }

func (g guard) check(address string) error {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" {
		return fmt.Errorf("%q is not a web address", address)
	}
	server, err := url.Parse(g.server)
	if err != nil {
		return err
	}
	local := weburl.IsLoopback(u.Host)
	ip, _ := netip.ParseAddr(u.Hostname())
	switch ip = ip.Unmap(); {
	case local && !weburl.IsLoopback(server.Host), ip.IsLinkLocalUnicast(), ip.IsUnspecified():
		return fmt.Errorf("%s is local to this machine, and the server is not", u.Host)
	case u.Scheme != "https" && (u.Scheme != "http" || !local):
		return fmt.Errorf("%s://%s is not HTTPS, which a login needs everywhere but on loopback", u.Scheme, u.Host)
	}
	return nil
}

func (g guard) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := g.check(req.URL.String()); err != nil {
		if req.Body != nil {
			_ = req.Body.Close()
		}
		return nil, err
	}
	return http.DefaultTransport.RoundTrip(req)
}

// onlyReads lets metadata move, and keeps a code, token or secret from following a redirect.
func onlyReads(_ *http.Request, earlier []*http.Request) error {
	if earlier[0].Method != http.MethodGet || len(earlier) > 5 {
		return http.ErrUseLastResponse
	}
	return nil
}
