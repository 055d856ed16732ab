package wire

import (
	"net/http"
	"regexp"
	"strings"
	"sync"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// W3C trace context has the same three names in _meta as in HTTP headers.
const traceParent = "traceparent"

var (
	traceKeys  = [...]string{traceParent, "tracestate", "baggage"}
	traceShape = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}(-|$)`)
	})
)

// maxTraceBytes is the most that W3C asks anyone to pass on in one header.
const maxTraceBytes = 8192

// traceOf returns the trace context among some named values: what is fit for a header, and nothing without a sound parent.
func traceOf(get func(name string) string) (trace rawjson.Object) {
	if parent := get(traceParent); parent == "" || !traceShape().MatchString(parent) {
		return nil
	}
	for _, key := range traceKeys {
		value := get(key)
		if value != "" && len(value) <= maxTraceBytes && !strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' }) {
			trace = trace.WithText(key, value)
		}
	}
	return trace
}

// Trace returns the trace context in meta, as a _meta of its own.
func Trace(meta rawjson.Object) rawjson.Object { return traceOf(meta.Text) }

// WithTrace gives meta the trace context in h, unless it has its own.
func WithTrace(meta rawjson.Object, h http.Header) rawjson.Object {
	if h["Traceparent"] == nil || meta.Has(traceParent) {
		return meta
	}
	for _, m := range traceOf(func(name string) string { return strings.Join(h.Values(name), ",") }) {
		meta = meta.With(m.Name, m.Value)
	}
	return meta
}

// SetTrace repeats the trace context of m in h.
func SetTrace(h http.Header, m *Message) {
	for _, member := range Trace(m.Params.Object("_meta")) {
		h.Set(member.Name, rawjson.Unquote(member.Value))
	}
}
