package upstream

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"

	"github.com/patchbay/patchbay/internal/oauth"
	"github.com/patchbay/patchbay/internal/weburl"
	"github.com/patchbay/patchbay/internal/wire"
)

const (
	typeJSON   = "application/json"
	typeEvents = "text/event-stream"
)

// maxErrorBody is how much is kept of a response that is not MCP.
const maxErrorBody = 16 << 10

// An endpoint is what the two HTTP transports share: a URL, its headers, and the connections to it.
type endpoint struct {
	client *client
	url    string
	header http.Header
	pool   *http.Transport
	http   *http.Client
}

// An unreachedError is a request that got no HTTP response.
type unreachedError struct{ error }

func (e *unreachedError) Unwrap() error { return e.error }

func newEndpoint(c *client) endpoint {
	s := c.instance.server
	header := http.Header{"User-Agent": {"patchbay/" + s.opts.Version}}
	for name, value := range s.cfg.Headers {
		header.Set(name, string(value))
	}
	pool := http.DefaultTransport.(*http.Transport).Clone()
	pool.MaxIdleConnsPerHost = pool.MaxIdleConns
	return endpoint{client: c, url: s.cfg.URL, header: header, pool: pool, http: &http.Client{Transport: pool, CheckRedirect: stayOnOrigin}}
}

// stayOnOrigin keeps credentials from following a redirect, and a POST from becoming a GET.
func stayOnOrigin(next *http.Request, earlier []*http.Request) error {
	if !weburl.SafeRedirect(next, earlier) {
		return fmt.Errorf("it redirects to %s, which is not followed; if that is right, make it the `url`", next.URL.Redacted())
	}
	return nil
}

// do sends m, or no body if m is nil. adjust, if not nil, adds headers.
func (e *endpoint) do(ctx context.Context, method, target string, m *wire.Message, adjust func(http.Header)) (*http.Response, error) {
	var body io.Reader
	if m != nil {
		body = bytes.NewReader(m.Append(make([]byte, 0, m.Size())))
	}
	req, err := http.NewRequestWithContext(ctx, method, target, body)
	if err != nil {
		return nil, err
	}
	req.Header = e.header.Clone()
	req.Header.Set("Accept", typeEvents)
	if m != nil {
		req.Header.Set("Accept", typeJSON+", "+typeEvents)
		req.Header.Set("Content-Type", typeJSON)
	}
	if adjust != nil {
		adjust(req.Header)
	}
	resp, err := e.send(req)
	if is[*oauth.Error](err) {
		return nil, err
	}
	if is[*url.Error](err) {
		return nil, &unreachedError{weburl.Cause(err)}
	}
	return resp, err
}

// send adds the login of the instance's user, if the server can have one.
func (e *endpoint) send(req *http.Request) (*http.Response, error) {
	login := e.client.instance.login
	if login == nil {
		return e.http.Do(req)
	}
	resp, err := login.Do(e.http, req)
	if err == nil && oauth.Refusal(resp.StatusCode) {
		defer resp.Body.Close()
		return nil, login.Explain(req.Context(), resp, e.unexpected(resp))
	}
	return resp, err
}

func mediaType(resp *http.Response) string {
	media, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	return media
}

func (e *endpoint) unexpected(resp *http.Response) *StatusError {
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody))
	return e.statusError(resp, body)
}

// statusError masks the body at once: a message shows only its start, and half a secret would not be known for one.
func (e *endpoint) statusError(resp *http.Response, body []byte) *StatusError {
	mask := e.client.instance.server.opts.Mask
	return &StatusError{Code: resp.StatusCode, Header: resp.Header, Body: mask(string(body[:min(len(body), maxErrorBody)]))}
}

// carry runs the HTTP request of x apart from its caller, who may leave it parked.
func (e *endpoint) carry(x *exchange, request func(context.Context) error) {
	c := e.client
	ctx, hangUp := context.WithCancel(c.ctx)
	x.hangUp = hangUp
	c.spawn(func() {
		defer hangUp()
		if err := request(ctx); err != nil {
			c.fail(x, err)
		}
	})
}
