// Package rawjson reads and edits JSON objects without decoding their values,
// so that key order, unknown fields and large numbers survive a relay.
package rawjson

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Value is one encoded JSON value. A nil Value means "absent".
type Value = jsontext.Value

// Member is one name and value of an [Object].
type Member struct {
	Name  string
	Value Value
}

// Object is a JSON object in its original order. A nil Object means "absent"
// and reads as empty. No method changes its receiver, so an Object can be shared.
type Object []Member

// Get returns the named member's value, or nil.
func (o Object) Get(name string) Value {
	for _, m := range o {
		if m.Name == name {
			return m.Value
		}
	}
	return nil
}

// Has reports whether the named member is present and not null.
func (o Object) Has(name string) bool {
	v := o.Get(name)
	return v != nil && v.Kind() != 'n'
}

// Text returns the named member if it is a string, and otherwise "".
func (o Object) Text(name string) string { return Unquote(o.Get(name)) }

// Bool reports whether the named member is true.
func (o Object) Bool(name string) bool { return o.Get(name).Kind() == 't' }

// Object returns the named member if it is an object, and otherwise nil.
func (o Object) Object(name string) Object { return AsObject(o.Get(name)) }

// With returns a copy in which name has value v, in its old place if it had one.
func (o Object) With(name string, v Value) Object {
	out := append(make(Object, 0, len(o)+1), o...)
	found := false
	for i := range out {
		if out[i].Name == name {
			out[i].Value, found = v, true
		}
	}
	if !found {
		out = append(out, Member{name, v})
	}
	return out
}

// WithText is [Object.With] for a string.
func (o Object) WithText(name, s string) Object { return o.With(name, Quote(s)) }

// Without returns the object less the named members.
func (o Object) Without(names ...string) Object {
	named := func(m Member) bool { return slices.Contains(names, m.Name) }
	if !slices.ContainsFunc(o, named) {
		return o
	}
	return slices.DeleteFunc(slices.Clone(o), named)
}

// Size returns about how many bytes the object takes when encoded.
func (o Object) Size() int {
	n := len("{}")
	for _, m := range o {
		n += len(m.Name) + len(m.Value) + len(`"":,`)
	}
	return n
}

// Append appends the encoded object to dst.
func (o Object) Append(dst []byte) []byte {
	dst = append(dst, '{')
	for i, m := range o {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(AppendQuote(dst, m.Name), ':')
		dst = append(dst, m.Value...)
	}
	return append(dst, '}')
}

// Value returns the encoded object.
func (o Object) Value() Value { return o.Append(make([]byte, 0, o.Size())) }

// MarshalJSON implements [json.Marshaler].
func (o Object) MarshalJSON() ([]byte, error) { return o.Value(), nil }

// UnmarshalJSON implements [json.Unmarshaler].
func (o *Object) UnmarshalJSON(data []byte) (err error) {
	if Value(data).Kind() == 'n' {
		*o = nil
		return nil
	}
	*o, err = Parse(slices.Clone(data))
	return err
}

var _ json.Marshaler = Object(nil)
