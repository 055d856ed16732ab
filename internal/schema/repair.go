package schema

import (
	"slices"
	"strings"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// repair mends the slips that have only one reading: a number, boolean, array
// or object sent as a string, and null for an optional property. A value whose
// type the schema allows is never changed.
func (n *node) repair(v rawjson.Value) rawjson.Value {
	if n == nil {
		return v
	}
	if types := n.types(); v.Kind() == '"' && !fits(v, types) {
		inner := strings.TrimSpace(rawjson.Unquote(v))
		if strings.EqualFold(inner, "true") || strings.EqualFold(inner, "false") {
			inner = strings.ToLower(inner)
		}
		if literal := rawjson.Value(inner); literal.IsValid() && !rawjson.Crowded(literal) && literal.Compact() == nil && fits(literal, types) {
			v = literal
		}
	}
	switch v.Kind() {
	case '{':
		return n.repairObject(rawjson.AsObject(v)).Value()
	case '[':
		items, item := rawjson.AsArray(v), n.item()
		for i := range items {
			items[i] = item.repair(items[i])
		}
		return rawjson.Array(items...)
	default:
		return v
	}
}

func (n *node) repairObject(o rawjson.Object) rawjson.Object {
	declared, required := n.names(), n.requires()
	out := make(rawjson.Object, 0, len(o))
	for _, m := range o {
		property := n.property(m.Name)
		optional := slices.Contains(declared, m.Name) && !slices.Contains(required, m.Name)
		if optional && m.Value.Kind() == 'n' && !fits(m.Value, property.types()) {
			continue
		}
		out = append(out, rawjson.Member{Name: m.Name, Value: property.repair(m.Value)})
	}
	return out
}
