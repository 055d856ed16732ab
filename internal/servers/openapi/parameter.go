package openapi

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// A parameter says how a value is written in a path, query, header, cookie or form.
type parameter struct {
	name, style string
	explode     bool
	json        bool // the value is sent as JSON text
	escape      func(string) string
}

// newParameter reads a Parameter Object or an Encoding Object.
func newParameter(name, in string, fields rawjson.Object) parameter {
	p := parameter{name: name, style: "form", escape: escape}
	switch {
	case in == inHeader:
		p.style, p.escape = "simple", func(s string) string { return s }
	case in == inPath:
		p.style = "simple"
	case in == inQuery && fields.Bool("allowReserved"):
		p.escape = escapeQuerySyntax
	}
	p.style = cmp.Or(fields.Text("style"), p.style)
	p.explode = fields.Bool("explode") || !fields.Has("explode") && p.style == "form"
	return p
}

// escape leaves only the characters that mean nothing anywhere in a URL.
func escape(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }

// escapeQuerySyntax is for allowReserved. It still escapes what would end the value.
func escapeQuerySyntax(s string) string {
	s = escape(s)
	for _, c := range ":/?@!$'()*," {
		s = strings.ReplaceAll(s, escape(string(c)), string(c))
	}
	return s
}

// items returns the escaped parts of a value. Those of an object are name=value
// when exploded, and otherwise names and values in turn.
func (p parameter) items(v rawjson.Value) (items []string) {
	if p.json {
		return []string{p.escape(string(compact(v)))}
	}
	switch v.Kind() {
	case '[':
		for _, item := range rawjson.AsArray(v) {
			if !isNull(item) {
				items = append(items, p.escape(rawjson.Plain(item)))
			}
		}
	case '{':
		for _, m := range rawjson.AsObject(v) {
			name, value := p.escape(m.Name), p.escape(rawjson.Plain(m.Value))
			switch {
			case isNull(m.Value):
			case p.explode:
				items = append(items, name+"="+value)
			default:
				items = append(items, name, value)
			}
		}
	default:
		items = append(items, p.escape(rawjson.Plain(v)))
	}
	return items
}

// text writes a value for a path or a header.
func (p parameter) text(v rawjson.Value) string {
	switch {
	case p.style == "matrix":
		return ";" + strings.TrimSuffix(strings.Join(p.pairs(v), ";"), "=")
	case p.style == "label" && p.explode:
		return "." + strings.Join(p.items(v), ".")
	case p.style == "label":
		return "." + strings.Join(p.items(v), ",")
	}
	return strings.Join(p.items(v), ",")
}

// pairs writes a value as name=value pairs.
func (p parameter) pairs(v rawjson.Value) []string {
	if p.style == "deepObject" {
		return deepPairs(p.name, v)
	}
	items, name := p.items(v), escape(p.name)+"="
	switch {
	case len(items) == 0 || p.explode && v.Kind() == '{' && !p.json:
		return items
	case p.explode:
		for i := range items {
			items[i] = name + items[i]
		}
		return items
	case p.style == "spaceDelimited":
		return []string{name + strings.Join(items, "%20")}
	case p.style == "pipeDelimited":
		return []string{name + strings.Join(items, "%7C")}
	}
	return []string{name + strings.Join(items, ",")}
}

// deepPairs writes a[b]=c. OpenAPI defines one level; deeper ones follow Rails, PHP and qs.
func deepPairs(name string, v rawjson.Value) (pairs []string) {
	switch v.Kind() {
	case '{':
		for _, m := range rawjson.AsObject(v) {
			pairs = append(pairs, deepPairs(name+"["+m.Name+"]", m.Value)...)
		}
	case '[':
		for i, item := range rawjson.AsArray(v) {
			pairs = append(pairs, deepPairs(name+"["+strconv.Itoa(i)+"]", item)...)
		}
	case 'n':
	default:
		pairs = append(pairs, escape(name)+"="+escape(rawjson.Plain(v)))
	}
	return pairs
}

// compact returns JSON without its spacing, and anything else as it is.
func compact(v rawjson.Value) rawjson.Value {
	out, err := jsontext.AppendFormat(nil, v, rawjson.Lenient)
	if err != nil {
		return v
	}
	return out
}
