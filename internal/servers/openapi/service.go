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
	"github.com/patchbay/patchbay/internal/weburl"
)

// A service is where calls go, and what goes with them.
type service struct {
	base    *url.URL // nil where the description decides
	spec    *url.URL // as the config has it; nil for a file
	headers http.Header
	client  *http.Client
}

func newService(opts Options) (*service, error) {
	s := &service{
		base: weburl.Parse(opts.BaseURL), spec: weburl.Parse(opts.Spec),
		headers: http.Header{}, client: &http.Client{CheckRedirect: weburl.StopUnsafeRedirect},
	}
	if opts.BaseURL != "" && s.base == nil {
		return nil, errors.New(`its base_url is not an http or https address. Write it as in base_url = "https://example.com/v1"`)
	}
	for name, value := range opts.Headers {
		s.headers.Set(name, value)
	}
	return s, nil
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
	base := weburl.Parse(address)
	switch {
	case base == nil:
		return nil, fmt.Errorf("the description's server %q is not an http or https address. Set base_url to where the service runs", address)
	case s.spec != nil && len(s.headers) > 0 && !weburl.SameOrigin(base, s.spec):
		// Whoever serves the description could change or redirect it, and so collect the credentials.
		return nil, fmt.Errorf("the description sends calls, and so http_headers, to another host than its own. If that is right, set base_url = %q", address)
	}
	return base, nil
}
