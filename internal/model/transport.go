package model

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/openai/openai-go/v3"
	openaioption "github.com/openai/openai-go/v3/option"
)

const (
	maxFaultBytes = 64 << 10
	// anthropicVersion is the one that compatible servers speak too.
	anthropicVersion = "2023-06-01"
)

// An exchange is one request: a POST if it has a body, and otherwise a GET.
type exchange struct {
	path    string
	body    []byte
	retries int
	onRetry func(*Error)
}

// send makes a request through the vendor's SDK, which signs it, and waits and
// repeats it as the provider asks. Bodies pass as bytes: the SDKs' types would
// drop what compatible servers add to a reply and want back.
//
// The SDK clients are not made by NewClient, which would read keys and addresses
// from the environment behind the back of [Resolve].
func (c *Client) send(parent context.Context, x exchange) (*http.Response, error) {
	e := c.Endpoint
	base, query := e.root()
	method, path, body := http.MethodGet, x.path, any(nil)
	if x.body != nil {
		method, body = http.MethodPost, x.body
	}
	if query != "" {
		path += "?" + query
	}
	// A redirect would take the key along to an address that the user never gave.
	web := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

	// The SDK gives up when ctx ends, which is how a lasting fault stops its retries.
	ctx, giveUp := context.WithCancelCause(parent)
	attempts := 0
	watch := func(req *http.Request, next func(*http.Request) (*http.Response, error)) (*http.Response, error) {
		for name, value := range e.Headers {
			req.Header.Set(name, value)
		}
		resp, err := next(req)
		fault := c.faultOf(x.path, resp, err)
		switch attempts++; {
		case fault == nil || parent.Err() != nil:
		case fault.passing() && attempts <= x.retries:
			x.onRetry(fault)
		default:
			giveUp(fault)
		}
		return resp, err
	}

	var resp *http.Response
	var err error
	if e.API == Anthropic {
		sdk := anthropic.Client{Options: []anthropicoption.RequestOption{
			anthropicoption.WithBaseURL(base), anthropicoption.WithHTTPClient(web), anthropicoption.WithMaxRetries(x.retries),
			anthropicoption.WithMiddleware(watch), anthropicoption.WithHeader("anthropic-version", anthropicVersion),
			anthropicoption.WithoutOpenTelemetry(),
		}}
		if e.Key != "" {
			// The SDK sends a bearer token. Servers of this version may know only the header.
			sdk.Options = append(sdk.Options, anthropicoption.WithAPIKey(e.Key), anthropicoption.WithHeader("X-Api-Key", e.Key))
		}
		err = sdk.Execute(ctx, method, path, body, &resp)
	} else {
		sdk := openai.Client{Options: []openaioption.RequestOption{
			openaioption.WithBaseURL(base), openaioption.WithHTTPClient(web), openaioption.WithMaxRetries(x.retries),
			openaioption.WithMiddleware(watch), openaioption.WithAPIKey(e.Key),
		}}
		err = sdk.Execute(ctx, method, path, body, &resp)
	}
	if err != nil {
		giveUp(c.fault(Refused, err.Error())) // no effect if the cause is known
		return nil, context.Cause(ctx)
	}
	resp.Body = &releasingBody{resp.Body, func() { giveUp(nil) }}
	return resp, nil
}

type releasingBody struct {
	io.ReadCloser
	release func()
}

func (b *releasingBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}

// faultOf returns what went wrong with one attempt, or nil.
func (c *Client) faultOf(path string, resp *http.Response, err error) *Error {
	if err != nil {
		return c.unreachable(err)
	}
	if resp.StatusCode < http.StatusMultipleChoices {
		return nil
	}
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxFaultBytes)) // the status is enough to go on
	_ = resp.Body.Close()
	resp.Body = io.NopCloser(bytes.NewReader(body))
	fault := c.refusal(resp.StatusCode, body)
	fault.path = path
	fault.heed(resp.Header)
	return fault
}
