package openapi

import (
	"cmp"
	"path"
	"regexp"
	"slices"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// Past these bounds a tool's schema keeps only the type and description of what
// it refers to, and the service is left to check the rest. In some descriptions
// every schema leads to every other.
const (
	maxSchemaBytes = 128 << 10
	maxSchemaDepth = 32
)

// A translator turns the schemas of one operation into JSON Schema 2020-12.
// It writes each $ref out in place, which models read best, and keeps only
// those that recur, under $defs.
type translator struct {
	doc   *document
	open  []string          // the references being written out
	outer int               // how many of open describe a value that holds the present one
	recur map[string]string // the name in defs of each reference that recurs
	taken names
	defs  rawjson.Object
	spent int
	err   error // the first fault
}

func newTranslator(doc *document) *translator {
	return &translator{doc: doc, recur: map[string]string{}, taken: names{}}
}

func (t *translator) schema(v rawjson.Value, depth int) rawjson.Object {
	if v.Kind() == 'f' {
		return rawjson.Object{}.With("not", rawjson.Value("{}"))
	}
	in := rawjson.AsObject(v)
	if in.Has("$ref") {
		return t.reference(in, depth)
	}
	out := rawjson.Object{}
	for _, m := range in {
		if value := t.keyword(m, in, depth); value != nil {
			out = out.With(m.Name, value)
		}
	}
	return modernize(withoutReadOnly(out), in)
}

// part translates the schema of a property or an item of the present value.
func (t *translator) part(v rawjson.Value, depth int) rawjson.Object {
	defer func(outer int) { t.outer = outer }(t.outer)
	t.outer = len(t.open)
	return t.schema(v, depth)
}

// keyword translates one keyword, or returns nil for one that tells a model nothing or cannot be honoured.
func (t *translator) keyword(m rawjson.Member, in rawjson.Object, depth int) rawjson.Value {
	kind := m.Value.Kind()
	switch m.Name {
	case "type", "enum", "const", "default", "format", "description", "readOnly", "contentMediaType", "contentEncoding", "uniqueItems":
		return m.Value
	case "minimum", "maximum", "multipleOf", "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties":
		return only(m.Value, kind == '0')
	case "exclusiveMinimum", "exclusiveMaximum":
		if kind == 't' { // 3.0 has a flag beside the bound
			return in.Get("m" + m.Name[len("exclusiveM"):])
		}
		return only(m.Value, kind == '0')
	case "required":
		return only(m.Value, kind == '[')
	case "pattern": // one that Go cannot compile would turn off all checks of the tool's arguments
		_, err := regexp.Compile(rawjson.Unquote(m.Value))
		return only(m.Value, err == nil)
	}
	if depth > maxSchemaDepth {
		return nil
	}
	switch m.Name {
	case "additionalProperties":
		if in.Has("patternProperties") {
			return nil
		}
		if kind == 't' || kind == 'f' {
			return m.Value
		}
		return t.part(m.Value, depth+1).Value()
	case "items":
		return t.part(m.Value, depth+1).Value()
	case "allOf", "anyOf", "oneOf", "prefixItems":
		items, translate := rawjson.AsArray(m.Value), t.schema
		if m.Name == "prefixItems" {
			translate = t.part
		}
		for i, item := range items {
			items[i] = translate(item, depth+1).Value()
		}
		return only(rawjson.Array(items...), len(items) > 0)
	case "properties":
		properties := rawjson.AsObject(m.Value)
		for i, p := range properties {
			properties[i].Value = t.part(p.Value, depth+1).Value()
		}
		return properties.Value()
	}
	return nil
}

func only(v rawjson.Value, keep bool) rawjson.Value {
	if !keep {
		return nil
	}
	return v
}

func (t *translator) reference(in rawjson.Object, depth int) rawjson.Object {
	beside := t.schema(in.Without("$ref", "nullable").Value(), depth)
	out := t.target(in.Text("$ref"), depth)
	if len(beside.Without("description", "default", "readOnly")) > 0 {
		out = beside.With("allOf", rawjson.Array(append(rawjson.AsArray(beside.Get("allOf")), out.Value())...))
	} else {
		out = overlay(out, beside)
	}
	if in.Bool("nullable") {
		return orNull(out)
	}
	return out
}

func (t *translator) target(ref string, depth int) rawjson.Object {
	// A Pet is often one of Cat and Dog, each of which is all of Pet and more.
	// The second Pet adds nothing, and would send a validator round for ever.
	if slices.Contains(t.open[t.outer:], ref) {
		return nil
	}
	if slices.Contains(t.open, ref) && t.recur[ref] == "" {
		t.recur[ref] = t.taken.claim(cmp.Or(identifier(path.Base(ref), ""), "schema"))
	}
	if name := t.recur[ref]; name != "" {
		return rawjson.Object{}.WithText("$ref", "#/$defs/"+name)
	}
	target, err := t.doc.lookup(ref)
	if err != nil {
		t.err = cmp.Or(t.err, err)
		return nil
	}
	if t.spent > maxSchemaBytes || depth > maxSchemaDepth {
		return t.schema(rawjson.AsObject(target).Without("$ref").Value(), maxSchemaDepth+1)
	}
	t.spent += len(target)
	t.open = append(t.open, ref)
	out := t.schema(target, depth+1)
	t.open = t.open[:len(t.open)-1]
	name := t.recur[ref]
	if name == "" {
		return out
	}
	t.defs = t.defs.With(name, out.Value())
	if t.outer == 0 { // the outermost use stays in place, so that a body's fields can be arguments
		return out
	}
	return rawjson.Object{}.WithText("$ref", "#/$defs/"+name)
}
