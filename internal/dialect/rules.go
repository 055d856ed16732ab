package dialect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// maxRepeats is the largest count that llama.cpp writes into a grammar.
const maxRepeats = 2000

// keywords drops each keyword whose value is of the wrong kind, as in
// "required": true, since providers check a schema against the metaschema.
func (w *walk) keywords(o rawjson.Object) rawjson.Object {
	return slices.DeleteFunc(slices.Clone(o), func(m rawjson.Member) bool {
		kind, want := m.Value.Kind(), ""
		switch m.Name {
		case "$schema", "$id": // they would change how the rewritten schema is read
			return true
		case "description", "title", "pattern", "format":
			if kind != '"' {
				want = "a string"
			}
		case "properties", "patternProperties", "$defs", "definitions":
			if kind != '{' {
				want = "an object"
			}
		case "required":
			if kind != '[' || slices.ContainsFunc(rawjson.AsArray(m.Value), notText) {
				want = "a list of names"
			}
		case "enum", "allOf", "anyOf", "oneOf", "prefixItems":
			if len(rawjson.AsArray(m.Value)) == 0 {
				want = "a list with at least one item"
			}
		case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength", "minItems", "maxItems":
			if kind != '0' {
				want = "a number"
			}
		}
		return want != "" && w.refuses(All, m.Name+" is not "+want, "Correct it or leave it out")
	})
}

func notText(v rawjson.Value) bool { return v.Kind() != '"' }

func (w *walk) types(o rawjson.Object) rawjson.Object {
	known := []string{"string", "number", "integer", "boolean", "array", "object", "null"}
	names := rawjson.Strings(o.Get("type"))
	unknown := len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(known, name) })
	if o.Get("type") != nil && unknown &&
		w.refuses(All, fmt.Sprintf("%s is not a JSON Schema type", o.Get("type")), "Use one of "+strings.Join(known, ", ")) {
		return demote(o, "type")
	}
	return o
}

func (w *walk) items(o rawjson.Object) rawjson.Object {
	open := rawjson.Value("{}")
	if o.Get("items").Kind() == '[' && w.refuses(All, "items is a list, as in older drafts", "Use prefixItems, or one schema for all items") {
		return demote(o, "items").With("items", open)
	}
	if slices.Contains(rawjson.Strings(o.Get("type")), "array") && o.Get("items") == nil &&
		w.refuses(OpenAI|Gemini, "an array has no items", `Say what it holds, as in "items": {"type": "string"}`) {
		return o.With("items", open)
	}
	return o
}

// grammar moves into words what llama.cpp cannot turn into a grammar.
func (w *walk) grammar(o rawjson.Object) rawjson.Object {
	if pattern := o.Text("pattern"); o.Has("pattern") {
		anchored := strings.HasPrefix(pattern, "^") && strings.HasSuffix(pattern, "$")
		shorthand := slices.ContainsFunc([]string{`\d`, `\s`, `\w`, `\b`, "(?"}, func(s string) bool {
			return strings.Contains(strings.ToLower(pattern), s)
		})
		if (!anchored || shorthand) && w.refuses(LlamaCpp, `a pattern lacks ^ and $, or uses a shorthand such as \d or (?`, "Anchor it, and write classes out, as in ^[0-9]+$") {
			o = demote(o, "pattern")
		}
	}
	if o.Has("not") && w.refuses(LlamaCpp, "the schema uses not", "Say it in the description") {
		o = demote(o, "not")
	}
	for _, bound := range []string{"minLength", "maxLength", "minItems", "maxItems"} {
		if n, _ := strconv.ParseFloat(string(o.Get(bound)), 64); n >= maxRepeats &&
			w.refuses(LlamaCpp, fmt.Sprintf("%s is %d or more", bound, maxRepeats), "Say the limit in the description") {
			o = demote(o, bound)
		}
	}
	return o
}
