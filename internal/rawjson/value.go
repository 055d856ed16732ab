package rawjson

import (
	"bytes"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// AppendQuote appends s as a JSON string. Invalid UTF-8 becomes U+FFFD.
func AppendQuote(dst []byte, s string) []byte {
	dst, _ = jsontext.AppendQuote(dst, s)
	return dst
}

// Quote returns s as a JSON string.
func Quote(s string) Value { return AppendQuote(make([]byte, 0, len(s)+2), s) }

// Unquote returns the text of a JSON string, or "" for any other value.
func Unquote(v Value) string {
	if v = bytes.Trim(v, space); len(v) < 2 || v[0] != '"' {
		return ""
	}
	if bytes.IndexByte(v, '\\') < 0 {
		return string(v[1 : len(v)-1])
	}
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(v)), v)
	return string(text)
}

// Plain returns the text of a JSON string, or the encoding of any other value.
func Plain(v Value) string {
	if v.Kind() == '"' {
		return Unquote(v)
	}
	return string(v)
}

// Strings reads a string or a list of strings. Any other item of a list is "".
func Strings(v Value) (all []string) {
	if v.Kind() == '"' {
		return []string{Unquote(v)}
	}
	for _, item := range AsArray(v) {
		all = append(all, Unquote(item))
	}
	return all
}

// Array joins values into a JSON array.
func Array(items ...Value) Value {
	size := len("[]")
	for _, item := range items {
		size += len(item) + 1
	}
	out := append(make([]byte, 0, size), '[')
	for i, item := range items {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, item...)
	}
	return append(out, ']')
}

// Of encodes v, whose type must be one that always can be encoded.
func Of(v any) Value {
	data, err := json.Marshal(v, Lenient, json.Deterministic(true))
	if err != nil {
		panic(fmt.Sprintf("rawjson: %T cannot be encoded: %v", v, err))
	}
	return data
}

// ObjectOf is [Of] for a struct or map.
func ObjectOf(v any) Object { return AsObject(Of(v)) }

// Decode reads v into the Go value that into points to.
func Decode(v Value, into any) error { return json.Unmarshal(v, into, Lenient) }

// Indent returns v laid out for people, with its strings and numbers as they were.
func Indent(v Value) Value {
	out, err := jsontext.AppendFormat(nil, v, Lenient, jsontext.WithIndent("  "), jsontext.PreserveRawStrings(true))
	if err != nil {
		return v
	}
	return out
}

// Canonical returns one spelling for all encodings of v that differ only in
// spacing, escapes or key order. Numbers keep every digit.
func Canonical(v Value) Value {
	out, err := jsontext.AppendFormat(nil, v, Lenient, jsontext.ReorderRawObjects(true))
	if err != nil {
		return v
	}
	return out
}
