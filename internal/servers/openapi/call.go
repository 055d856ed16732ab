package openapi

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"mime"
	"net"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/patchbay/patchbay/internal/dialect"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/internal/weburl"
	"github.com/patchbay/patchbay/tool"
)

const (
	maxResponseSize = 32 << 20
	maxErrorChars   = 4000
	maybeDone       = "The change may have been made all the same, so it was not sent again. Look for it before you repeat the call."
)

func (e *endpoint) call(ctx context.Context, args jsontext.Value) (*tool.Result, error) {
	req, err := e.request(ctx, rawjson.AsObject(e.integers().Complete(args)))
	if err != nil {
		return nil, err
	}
	resp, err := e.client.Do(req)
	if err != nil {
		next := "Check that the service runs, and `base_url`."
		if failed, ok := errors.AsType[*net.OpError](err); !ok || failed.Op != "dial" {
			next = e.unlessWritten(next)
		}
		return nil, &tool.Error{What: "No answer came from " + e.base.Host, Why: weburl.Cause(err).Error(), Next: next}
	}
	defer resp.Body.Close()
	data, err := readAtMost(resp.Body, maxResponseSize)
	if err != nil {
		return nil, &tool.Error{What: "The answer (" + resp.Status + ") cannot be read", Why: err.Error(), Next: e.unlessWritten("Ask for less at a time.")}
	}
	content := render(data, resp.Header.Get("Content-Type"))
	if !e.succeeded(resp.StatusCode) {
		return nil, &tool.Error{
			What: fmt.Sprintf("%s %s answered %s", e.method, req.URL.EscapedPath(), resp.Status),
			Why:  text.Clip(strings.TrimSpace(content.Text), maxErrorChars),
			Next: e.advice(resp),
		}
	}
	if len(data) == 0 {
		content = tool.Text(resp.Status)
	}
	result := tool.Reply(content)
	// These say where a new thing is, or that a list goes on.
	for _, name := range []string{"Location", "Link", "X-Total-Count"} {
		if values := resp.Header.Values(name); values != nil {
			result.Content = append(result.Content, tool.Text(name+": "+strings.Join(values, ", ")))
		}
	}
	return result, nil
}

// succeeded counts 303 after a write, which says that it is done and where to see it.
func (e *endpoint) succeeded(status int) bool {
	return status < http.StatusMultipleChoices || status == http.StatusNotModified || status == http.StatusSeeOther && !e.reads
}

// unlessWritten returns advice for a call whose outcome is unknown.
func (e *endpoint) unlessWritten(advice string) string {
	if e.reads {
		return advice
	}
	return maybeDone
}

func (e *endpoint) advice(resp *http.Response) string {
	switch status := resp.StatusCode; {
	case status < http.StatusBadRequest:
		return fmt.Sprintf("Its redirect to %q was not followed, since calls stay on one host and keep their method. %s",
			resp.Header.Get("Location"), e.unlessWritten("If the service has moved, set `base_url`."))
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return "Check the credentials in `http_headers`, and what they may do."
	case status == http.StatusTooManyRequests:
		return "Wait before the next call. Retry-After: " + cmp.Or(resp.Header.Get("Retry-After"), "not given") + "."
	case status >= http.StatusInternalServerError:
		return e.unlessWritten("The fault is on the service's side. Try again later.")
	}
	return "Check the arguments."
}

// render makes a response's body fit for a model.
func render(data []byte, contentType string) tool.Content {
	kind, params, _ := mime.ParseMediaType(contentType)
	if len(data) > 0 && dialect.TakesImage(kind) {
		return tool.Image(data, kind)
	}
	size := text.Size(int64(len(data)))
	if charset, err := htmlindex.Get(params["charset"]); err == nil {
		data, _ = charset.NewDecoder().Bytes(data)
	}
	data, err := text.Decode(data)
	switch {
	case err != nil || !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0:
		return tool.Text(fmt.Sprintf("The answer is %s of %s, which cannot be shown as text.", size, cmp.Or(kind, "binary data")))
	case isJSON(kind):
		data = compact(data)
	}
	return tool.Text(string(data))
}
