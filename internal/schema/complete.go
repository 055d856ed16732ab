package schema

import (
	"bytes"
	"slices"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// Complete readies valid arguments for decoding into Go. At any depth, it adds
// the default of each property left out, and writes an integer such as 7.0 as 7.
func (s *Schema) Complete(args rawjson.Value) rawjson.Value {
	if !s.mayDefault && !bytes.Contains(args, []byte(".0")) {
		return args
	}
	return s.root.complete(args)
}

func (n *node) complete(v rawjson.Value) rawjson.Value {
	if n == nil {
		return v
	}
	switch v.Kind() {
	case '{':
		return n.completeObject(rawjson.AsObject(v)).Value()
	case '[':
		items, item := rawjson.AsArray(v), n.item()
		for i := range items {
			items[i] = item.complete(items[i])
		}
		return rawjson.Array(items...)
	case '0':
		whole, fraction, found := bytes.Cut(v, []byte("."))
		if found && len(bytes.Trim(fraction, "0")) == 0 && slices.Contains(n.types(), "integer") {
			return whole
		}
	}
	return v
}

func (n *node) completeObject(o rawjson.Object) rawjson.Object {
	for i, m := range o {
		o[i].Value = n.property(m.Name).complete(m.Value)
	}
	for _, name := range n.names() {
		if property := n.property(name); property != nil && property.raw.Has("default") && o.Get(name) == nil {
			o = append(o, rawjson.Member{Name: name, Value: property.raw.Get("default")})
		}
	}
	return o
}
