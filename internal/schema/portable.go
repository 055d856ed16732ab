package schema

import (
	"bytes"
	"fmt"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// Portable writes {} wherever a property's or item's schema is true. The two
// mean the same, but some hosts drop every tool of a server that says true.
func Portable(doc rawjson.Value) rawjson.Value {
	if !bytes.Contains(doc, []byte("true")) {
		return doc
	}
	out, err := Map(doc, func(o rawjson.Object) (rawjson.Object, error) { return o, nil })
	if err != nil {
		return doc
	}
	return out
}

const maxDepth = 100

// Map replaces each schema in doc, outermost first, with what edit makes of it.
// The schema true counts as {}, except where it is usual, as in additionalProperties.
// Map refuses schemas nested more than 100 deep.
func Map(doc rawjson.Value, edit func(rawjson.Object) (rawjson.Object, error)) (rawjson.Value, error) {
	m := mapper{edit: edit}
	doc = m.schema(doc, 0)
	return doc, m.err
}

type mapper struct {
	edit func(rawjson.Object) (rawjson.Object, error)
	err  error
}

// schema maps a schema or a list of them.
func (m *mapper) schema(doc rawjson.Value, depth int) rawjson.Value {
	if m.err == nil && depth > maxDepth {
		m.err = fmt.Errorf("it is nested more than %d deep", maxDepth)
	}
	if m.err != nil {
		return doc
	}
	if items := rawjson.AsArray(doc); items != nil {
		for i := range items {
			items[i] = m.schema(items[i], depth+1)
		}
		return rawjson.Array(items...)
	}
	o := rawjson.AsObject(doc)
	if o == nil && doc.Kind() != 't' {
		return doc
	}
	o, m.err = m.edit(o)
	for i, member := range o {
		o[i].Value = m.keyword(member, depth+1)
	}
	return o.Value()
}

func (m *mapper) keyword(member rawjson.Member, depth int) rawjson.Value {
	switch member.Name {
	case "items", "prefixItems", "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "contains", "propertyNames":
		return m.schema(member.Value, depth)
	case "additionalProperties", "additionalItems", "unevaluatedProperties", "unevaluatedItems":
		if member.Value.Kind() == '{' {
			return m.schema(member.Value, depth)
		}
	case "properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies":
		if named := rawjson.AsObject(member.Value); named != nil {
			for i := range named {
				named[i].Value = m.schema(named[i].Value, depth)
			}
			return named.Value()
		}
	}
	return member.Value
}
