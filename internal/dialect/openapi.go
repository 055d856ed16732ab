package dialect

import (
	"slices"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// openAPI narrows one schema to the OpenAPI subset that Gemini's parameters
// field takes. This is no fault of a tool's, since hosts that speak Gemini's own
// API can send it any JSON Schema.
func openAPI(o rawjson.Object) rawjson.Object {
	for _, part := range rawjson.AsArray(o.Get("allOf")) {
		o = merge(o, rawjson.AsObject(part))
	}
	if o.Has("oneOf") {
		o = o.With("anyOf", o.Get("oneOf"))
	}
	if o.Has("const") {
		o = o.With("enum", rawjson.Array(o.Get("const")))
	}
	if o.Has("prefixItems") {
		o = demote(o, "prefixItems").With("items", rawjson.Value("{}"))
	}
	if slices.ContainsFunc(rawjson.AsArray(o.Get("enum")), notText) {
		o = demote(o, "enum")
	}
	if o.Get("type").Kind() == '[' {
		o = oneType(o)
	}
	for _, keyword := range []string{"exclusiveMinimum", "exclusiveMaximum", "multipleOf", "format"} {
		if o.Has(keyword) {
			o = demote(o, keyword)
		}
	}
	if o.Has("required") {
		properties := o.Object("properties")
		o = o.With("required", rawjson.Of(slices.DeleteFunc(rawjson.Strings(o.Get("required")), func(name string) bool { return !properties.Has(name) })))
	}
	subset := []string{
		"type", "title", "description", "nullable", "enum", "default", "anyOf", "properties", "required", "items",
		"minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties", "minimum", "maximum", "pattern",
	}
	return slices.DeleteFunc(slices.Clone(o), func(m rawjson.Member) bool { return !slices.Contains(subset, m.Name) })
}

func oneType(o rawjson.Object) rawjson.Object {
	names := rawjson.Strings(o.Get("type"))
	if i := slices.Index(names, "null"); i >= 0 && len(names) > 1 {
		names, o = slices.Delete(names, i, i+1), o.With("nullable", rawjson.Value("true"))
	}
	if len(names) == 1 {
		return o.WithText("type", names[0])
	}
	return demote(o, "type")
}
