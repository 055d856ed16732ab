package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/rawjson"
)

const maxRedirects = 5

// A service is where calls go, and what goes with them.
type service struct {
	base    *url.URL // nil where the description decides
	spec    *url.URL // as the config has it; nil for a file
	headers http.Header
	client  *http.Client
}

func newService(opts Options) (s *service, err error) {
	s = &service{headers: http.Header{}, client: &http.Client{CheckRedirect: checkRedirect}}
	for name, value := range opts.Headers {
		s.headers.Set(name, value)
	}
	s.spec, _ = parseAddress(opts.Spec)
	if opts.BaseURL != "" {
		if s.base, err = parseAddress(opts.BaseURL); err != nil {
			return nil, fmt.Errorf(`its base_url is %w. Write it as in base_url = "https://example.com/v1"`, err)
		}
	}
	return s, nil
}

func parseAddress(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("not an http or https address")
	}
	return u, nil
}

func sameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host) }

// checkRedirect stays on the host that the credentials are for. It also stops
// where Go would turn a write into a GET, whose outcome would mislead.
func checkRedirect(next *http.Request, via []*http.Request) error {
	if !sameOrigin(next.URL, via[0].URL) || next.Method != via[0].Method || len(via) > maxRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

// baseOf returns the address that an operation's path is added to.
func (s *service) baseOf(doc *document, op *operation) (*url.URL, error) {
	if s.base != nil {
		return s.base, nil
	}
	var server rawjson.Object
	if servers := slices.Concat(rawjson.AsArray(op.fields.Get("servers")), rawjson.AsArray(op.shared.Get("servers")), rawjson.AsArray(doc.root.Get("servers"))); len(servers) > 0 {
		server = rawjson.AsObject(servers[0])
	}
	address := cmp.Or(server.Text("url"), "/")
	for _, variable := range server.Object("variables") {
		address = strings.ReplaceAll(address, "{"+variable.Name+"}", rawjson.Plain(rawjson.AsObject(variable.Value).Get("default")))
	}
	if doc.location != nil {
		if absolute, err := doc.location.Parse(address); err == nil {
			address = absolute.String()
		}
	}
	base, err := parseAddress(address)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the description's server %q is %w. Set base_url to where the service runs", address, err)
	case s.spec != nil && len(s.headers) > 0 && !sameOrigin(base, s.spec):
		// Whoever serves the description could change or redirect it, and so collect the credentials.
		return nil, fmt.Errorf("the description sends calls, and so http_headers, to another host than its own. If that is right, set base_url = %q", address)
	}
	return base, nil
}

// withoutURL drops the address from a client's error, since its query may hold a key.
func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}
