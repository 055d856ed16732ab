package model

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/internal/weburl"
)

const maxRetryAfter = 2 * time.Minute

// heed takes in what a response's headers say about trying again.
func (e *Error) heed(h http.Header) {
	if seconds, err := strconv.ParseFloat(h.Get("Retry-After"), 64); err == nil {
		e.wait = time.Duration(min(seconds, 1e9) * float64(time.Second))
	} else if at, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		e.wait = time.Until(at).Round(time.Second)
	}
	e.lasting = e.lasting || e.wait > maxRetryAfter || h.Get("X-Should-Retry") == "false"
}

func (c *Client) fault(kind Kind, said string) *Error {
	if key := c.Endpoint.Key; key != "" {
		said = strings.ReplaceAll(said, key, "***")
	}
	return &Error{Kind: kind, Endpoint: c.Endpoint, Said: strings.TrimSuffix(text.Clip(text.OneLine(said), 400), ".")}
}

func (c *Client) unreachable(err error) *Error {
	err = weburl.Cause(err)
	fault := c.fault(Unreachable, err.Error())
	// A connection that broke is worth another try. One that cannot be made is not.
	op, isOp := errors.AsType[*net.OpError](err)
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	fault.lasting = isOp && (op.Op == "dial" || op.Op == "proxyconnect") || badCertificate || errors.Is(err, http.ErrSchemeMismatch)
	return fault
}

func failed(body []byte) bool { return rawjson.AsObject(body).Has("error") }

// refusal reads a provider's error. Its status is 0 if it came under a 200.
func (c *Client) refusal(status int, body []byte) *Error {
	if list := rawjson.AsArray(body); len(list) > 0 { // as Gemini wraps it
		body = list[0]
	}
	outer := rawjson.AsObject(body)
	inner := outer.Object("error")
	if inner == nil {
		inner = outer
	}
	said := cmp.Or(inner.Text("message"), outer.Text("error"), outer.Text("detail"))
	if outer == nil && !strings.Contains(string(body), "<") {
		said = string(body)
	}
	kind := classify(status, strings.ToLower(inner.Text("type")+" "+inner.Text("code")+" "+said))
	if status != 0 {
		said = strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", status, said), ": ")
	}
	return c.fault(kind, said)
}

// classify goes by words first, because servers agree on those more than on statuses.
func classify(status int, words string) Kind {
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(words, p) })
	}
	switch {
	case status == http.StatusPaymentRequired || says("insufficient_quota", "billing_error", "credit balance"):
		return NoCredit
	case status == http.StatusTooManyRequests || says("rate_limit"):
		return RateLimited
	case status == http.StatusUnauthorized || says("authentication_error", "invalid_api_key", "api key not valid", "valid api key"):
		return BadKey
	case status == http.StatusRequestEntityTooLarge || says("context_length", "context length", "context window", "context size",
		"context limit", "prompt is too long", "input token count", "range of input length"):
		return ContextFull
	case says("`signature` in `thinking`", "invalid_encrypted_content"):
		return StaleReasoning
	case says("does not support tools", "--jinja", "--enable-auto-tool-choice", "support tool use"):
		return NoTools
	case says("image", "multimodal") && says("support", "unknown variant", "not a multimodal") && !says("schema"):
		return NoImages
	case says("model_not_found", "not_found_error  model:") ||
		says("model") && says("not found", "not exist", "unknown model", "invalid model", "not a valid model", "unsupported model", "model is not supported"):
		return UnknownModel
	case status == http.StatusForbidden && says("key", "token", "auth"):
		return BadKey
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed || status == http.StatusNotImplemented ||
		status/100 == 3 || says("unexpected endpoint"):
		return WrongEndpoint
	case says("schema", "grammar"): // llama.cpp answers 500 to these
		return Refused
	case status >= http.StatusInternalServerError || status == http.StatusRequestTimeout || status == http.StatusConflict ||
		status == 0 && says("overloaded", "server_error", "api_error", "timeout_error"):
		return Unavailable
	}
	return Refused
}
