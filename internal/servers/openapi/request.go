package openapi

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/weburl"
	"github.com/patchbay/patchbay/tool"
)

// request turns a tool's arguments into its HTTP request.
func (e *endpoint) request(ctx context.Context, args rawjson.Object) (*http.Request, error) {
	address, err := e.address(args)
	if err != nil {
		return nil, err
	}
	header := http.Header{"Accept": {e.accept}, "User-Agent": {"patchbay"}}
	var data []byte
	if payload := e.payload(args); payload != nil {
		var contentType string
		if data, contentType, err = e.body.encode(payload); err != nil {
			return nil, err
		}
		header.Set("Content-Type", contentType)
	}
	for a, v := range e.given(args, inHeader) {
		value := a.text(v)
		if strings.ContainsFunc(value, unicode.IsControl) {
			return nil, a.refusal("a header cannot hold a line break or another control character")
		}
		header.Set(a.name, value)
	}
	maps.Copy(header, e.headers)
	given, err := e.pairs(args, inCookie)
	if err != nil {
		return nil, err
	}
	if cookies := slices.Concat(header["Cookie"], given); len(cookies) > 0 {
		header.Set("Cookie", strings.Join(cookies, "; "))
	}
	req, err := http.NewRequestWithContext(ctx, e.method, address, bytes.NewReader(data))
	if err != nil {
		return nil, &tool.Error{What: "The description's path " + e.path + " is not valid", Why: weburl.Cause(err).Error(), Next: "Correct the description."}
	}
	req.Header = header
	return req, nil
}

// given yields the arguments for one part of the request that have a value.
// Only a body can carry null.
func (e *endpoint) given(args rawjson.Object, in string) iter.Seq2[argument, rawjson.Value] {
	return func(yield func(argument, rawjson.Value) bool) {
		for _, a := range e.arguments {
			v := args.Get(a.key)
			if a.in == in && v != nil && (!isNull(v) || in == inBody || in == inField) && !yield(a, v) {
				return
			}
		}
	}
}

// pairs writes the arguments for the query or the cookies.
func (e *endpoint) pairs(args rawjson.Object, in string) (pairs []string, err error) {
	for a, v := range e.given(args, in) {
		for _, pair := range a.pairs(v) {
			// An exploded object brings names of its own.
			escaped, _, _ := strings.Cut(pair, "=")
			if name, _ := url.QueryUnescape(escaped); name != a.name && (!e.isOpen(in, name) || e.has(in, name)) {
				return nil, a.refusal(fmt.Sprintf("its key %q would replace another parameter", name))
			}
			pairs = append(pairs, pair)
		}
	}
	return pairs, nil
}

func (a argument) refusal(why string) error {
	return &tool.Error{What: fmt.Sprintf("Argument %q cannot be sent", a.key), Why: why, Next: "Correct it and call again."}
}

func (e *endpoint) address(args rawjson.Object) (string, error) {
	route, fixed, _ := strings.Cut(e.path, "?")
	for _, a := range e.arguments {
		if a.in != inPath {
			continue
		}
		value := a.text(args.Get(a.key))
		if !args.Has(a.key) || leavesSegment(value) {
			return "", a.refusal("it is part of the path, where an empty value, . or .. would name something else")
		}
		route, fixed = strings.ReplaceAll(route, "{"+a.name+"}", value), strings.ReplaceAll(fixed, "{"+a.name+"}", value)
	}
	given, err := e.pairs(args, inQuery)
	if err != nil {
		return "", err
	}
	query := slices.DeleteFunc(append([]string{e.base.RawQuery, fixed}, given...), func(s string) bool { return s == "" })
	root := url.URL{Scheme: e.base.Scheme, User: e.base.User, Host: e.base.Host}
	// Left to itself, Go would undo our escapes on meeting one character of the path that needs one.
	address := root.String() + strings.TrimRight(e.base.EscapedPath(), "/") + escapeLiterals(route)
	if len(query) > 0 {
		address += "?" + strings.Join(query, "&")
	}
	return address, nil
}

// leavesSegment reports whether a server could take an escaped value for a
// step to another path, even one that unescapes it first or ignores ;parameters.
func leavesSegment(value string) bool {
	value, _ = url.PathUnescape(value)
	steps := strings.FieldsFunc(value, func(r rune) bool { return r == '/' || r == '\\' })
	return len(steps) == 0 || slices.ContainsFunc(steps, func(step string) bool {
		step, _, _ = strings.Cut(step, ";")
		return step == "." || step == ".."
	})
}

// escapeLiterals escapes what a path may not hold, such as spaces and Chinese, and keeps existing escapes.
func escapeLiterals(route string) string {
	var out strings.Builder
	for _, r := range route {
		if strings.ContainsRune("%/!$&'()*+,;=:@", r) {
			out.WriteRune(r)
		} else {
			out.WriteString(escape(string(r)))
		}
	}
	return out.String()
}

// payload returns the body as JSON, or nil if none is to be sent.
func (e *endpoint) payload(args rawjson.Object) rawjson.Value {
	for _, v := range e.given(args, inBody) {
		return v
	}
	var fields rawjson.Object
	for a, v := range e.given(args, inField) {
		fields = append(fields, rawjson.Member{Name: a.name, Value: v})
	}
	if fields == nil && (e.body == nil || !e.body.required) {
		return nil
	}
	return fields.Value()
}
