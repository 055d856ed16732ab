package openapi

import (
	"slices"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// modernize rewrites in out what OpenAPI means otherwise than JSON Schema does. in is the original.
func modernize(out, in rawjson.Object) rawjson.Object {
	// The branches of a oneOf often overlap, since a discriminator tells them apart.
	if out.Has("oneOf") && !out.Has("anyOf") {
		out = out.With("anyOf", out.Get("oneOf")).Without("oneOf")
	}
	if slices.ContainsFunc(rawjson.AsArray(out.Get("anyOf")), allowsAll) {
		out = out.Without("anyOf")
	}
	if in.Bool("nullable") {
		return orNull(out)
	}
	return out
}

func allowsAll(s rawjson.Value) bool { return string(s) == "{}" }

func types(s rawjson.Object) []string {
	if name := s.Text("type"); name != "" {
		return []string{name}
	}
	return texts(s.Get("type"))
}

// orNull makes a schema accept null too.
func orNull(s rawjson.Object) rawjson.Object {
	if slices.ContainsFunc([]string{"$ref", "allOf", "anyOf", "oneOf", "const"}, s.Has) {
		inner := s.Without("description", "readOnly")
		outer := slices.DeleteFunc(slices.Clone(s), func(m rawjson.Member) bool { return inner.Get(m.Name) != nil })
		return outer.With("anyOf", rawjson.Array(inner.Value(), rawjson.Value(`{"type":"null"}`)))
	}
	if have := types(s); have != nil && !slices.Contains(have, "null") {
		s = s.With("type", rawjson.Of(append(have, "null")))
	}
	if enum := rawjson.AsArray(s.Get("enum")); enum != nil && !slices.ContainsFunc(enum, isNull) {
		s = s.With("enum", rawjson.Array(append(enum, rawjson.Value("null"))...))
	}
	return s
}

func isNull(v rawjson.Value) bool { return v.Kind() == 'n' }

// withoutReadOnly removes the properties that only responses have.
func withoutReadOnly(s rawjson.Object) rawjson.Object {
	var names []string
	properties := s.Object("properties")
	for _, p := range properties {
		if rawjson.AsObject(p.Value).Bool("readOnly") {
			names = append(names, p.Name)
		}
	}
	if names == nil {
		return s
	}
	required := slices.DeleteFunc(texts(s.Get("required")), func(name string) bool { return slices.Contains(names, name) })
	return s.With("properties", properties.Without(names...).Value()).With("required", rawjson.Of(required))
}
