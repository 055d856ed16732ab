package schema

import (
	"bytes"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// Portable writes {} wherever a property's or item's schema is true. The two
// mean the same, but some hosts drop every tool of a server that says true.
func Portable(doc rawjson.Value) rawjson.Value {
	if !bytes.Contains(doc, []byte("true")) {
		return doc
	}
	if doc.Kind() == 't' {
		return rawjson.Value("{}")
	}
	if doc.Kind() == '[' {
		items := rawjson.AsArray(doc)
		for i := range items {
			items[i] = Portable(items[i])
		}
		return rawjson.Array(items...)
	}
	o := rawjson.AsObject(doc)
	if o == nil {
		return doc
	}
	for i, m := range o {
		switch m.Name {
		case "items", "prefixItems", "allOf", "anyOf", "oneOf":
			o[i].Value = Portable(m.Value)
		case "additionalProperties":
			if m.Value.Kind() == '{' {
				o[i].Value = Portable(m.Value)
			}
		case "properties", "$defs", "definitions":
			if named := rawjson.AsObject(m.Value); named != nil {
				for j := range named {
					named[j].Value = Portable(named[j].Value)
				}
				o[i].Value = named.Value()
			}
		}
	}
	return o.Value()
}
