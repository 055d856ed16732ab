package openapi

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/patchbay/patchbay/internal/rawjson"
)

const maxRefChain = 32

// A document is a description. It is not safe for concurrent use.
type document struct {
	root     rawjson.Object
	location *url.URL // nil for a file
	// members indexes each object or list that a $ref has led through, by its pointer.
	members map[string]map[string]rawjson.Value
}

// lookup returns what a $ref points to.
func (d *document) lookup(ref string) (rawjson.Value, error) {
	fragment, inside := strings.CutPrefix(ref, "#")
	if !inside {
		return nil, fmt.Errorf("$ref %q points into another file. Join the files into one, for example with `npx @redocly/cli bundle`", ref)
	}
	if unescaped, err := url.PathUnescape(fragment); err == nil {
		fragment = unescaped
	}
	var value rawjson.Value
	var at jsontext.Pointer
	for name := range jsontext.Pointer(fragment).Tokens() {
		if value = d.index(at, value)[name]; value == nil {
			break
		}
		at = at.AppendToken(name)
	}
	if value == nil {
		return nil, fmt.Errorf("$ref %q points to nothing. Correct the description, or choose other operations with `tags` or `operations`", ref)
	}
	return value, nil
}

func (d *document) index(at jsontext.Pointer, value rawjson.Value) map[string]rawjson.Value {
	if index, ok := d.members[string(at)]; ok {
		return index
	}
	members := d.root
	if at != "" {
		members = rawjson.AsObject(value)
	}
	index := map[string]rawjson.Value{}
	for _, m := range members {
		index[m.Name] = m.Value
	}
	for i, item := range rawjson.AsArray(value) {
		index[strconv.Itoa(i)] = item
	}
	d.members[string(at)] = index
	return index
}

// object returns v, or what it refers to with the fields beside its $ref laid on top.
func (d *document) object(v rawjson.Value) (rawjson.Object, error) {
	o := rawjson.AsObject(v)
	for range maxRefChain {
		if !o.Has("$ref") {
			return o, nil
		}
		target, err := d.lookup(o.Text("$ref"))
		if err != nil {
			return nil, err
		}
		o = overlay(rawjson.AsObject(target), o.Without("$ref"))
	}
	return nil, fmt.Errorf("$ref %q leads only back to itself. Correct the description", o.Text("$ref"))
}

func overlay(base, top rawjson.Object) rawjson.Object {
	for _, m := range top {
		base = base.With(m.Name, m.Value)
	}
	return base
}
