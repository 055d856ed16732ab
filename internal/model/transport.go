package model

import (
	"bytes"
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/openai/openai-go/v3"
	openaioption "github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"
)

const (
	// maxSilence is long because a local model on a CPU can take minutes over a prompt.
	maxSilence     = 10 * time.Minute
	maxStreamBytes = 256 << 20
	maxFaultBytes  = 64 << 10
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

// stream makes one request and reads its reply to the end.
func (c *Client) stream(ctx context.Context, body []byte, emit func(Delta)) (*Reply, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(maxSilence, func() { cancel(c.fault(CutStream, "nothing came for "+maxSilence.String())) })
	defer silence.Stop()

	resp, err := c.send(ctx, exchange{c.api.path(), body, c.Retries, func(fault *Error) {
		silence.Reset(maxSilence)
		emit(Delta{Retry: fault.happened()})
	}})
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if fault := c.notAStream(resp); fault != nil {
		return nil, fault
	}

	resp.Body = http.MaxBytesReader(nil, resp.Body, maxStreamBytes)
	events, r := ssestream.NewDecoder(resp), c.api.reader(emit)
	for events.Next() {
		silence.Reset(maxSilence)
		data := bytes.TrimSpace(events.Event().Data)
		if len(data) == 0 {
			continue
		}
		err := r.event(data)
		if errors.Is(err, io.EOF) {
			break
		}
		if failure, ok := errors.AsType[streamFailure](err); ok {
			fault := c.refusal(0, []byte(failure))
			fault.midStream = true
			return nil, fault
		}
		if err != nil {
			return nil, c.fault(Refused, "its stream cannot be read: "+err.Error())
		}
	}
	if reply := r.reply(); reply != nil {
		drain(resp.Body, silence)
		return reply, nil
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	fault := c.fault(CutStream, "")
	if err := events.Err(); err != nil {
		fault.Said = err.Error()
	}
	fault.midStream = true
	return nil, fault
}

// drain reads a stream's last bytes, so that the next step can use its connection.
// It waits only briefly, for a server may leave a finished stream open.
func drain(body io.Reader, abort *time.Timer) {
	abort.Reset(50 * time.Millisecond)
	_, _ = io.Copy(io.Discard, body)
}

// A streamFailure is the JSON of an error that came inside a stream.
type streamFailure string

func (f streamFailure) Error() string { return string(f) }

// notAStream says what a successful response is, if not a stream of events.
func (c *Client) notAStream(resp *http.Response) *Error {
	switch kind, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type")); kind {
	case "text/html":
		fault := c.fault(WrongEndpoint, "a web page came back")
		fault.path = c.api.path()
		return fault
	case "application/json":
		body, _ := io.ReadAll(io.LimitReader(resp.Body, maxFaultBytes))
		if failed(body) {
			return c.refusal(0, body)
		}
		return c.fault(NoStream, "")
	}
	return nil
}
