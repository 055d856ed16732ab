package schema

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// A node is the shape of a schema: enough to repair and explain a value, and
// readable even from a schema that the validator refuses. A nil node allows anything.
type node struct {
	raw        rawjson.Object
	typeNames  []string
	order      []string
	properties map[string]*node
	required   []string
	items      *node
	extra      *node   // additionalProperties
	all        []*node // allOf and $ref
	any        []*node // anyOf and oneOf
	others     []*node // not, if, then, else and dependentSchemas, which also apply in place
}

type parser struct {
	root rawjson.Value
	refs map[string]*node
}

// parse refuses a schema that would send a walk over it, ours or the
// validator's, into endless or exponential recursion. It checks refs too,
// which may be in places that a node leaves out.
func parse(raw rawjson.Value, refs ...string) (*node, error) {
	root := new(node)
	p := parser{root: raw, refs: map[string]*node{"#": root}}
	p.fill(root, raw)
	for _, ref := range refs {
		p.ref(ref)
	}
	for ref, n := range p.refs {
		if budget := maxInPlace; !n.finite(&budget) {
			return nil, fmt.Errorf("$ref %q leads back to itself, or to over %d schemas for one value", ref, maxInPlace)
		}
	}
	return root, nil
}

const maxInPlace = 5000

func (n *node) finite(budget *int) bool {
	if n == nil {
		return true
	}
	*budget--
	return *budget > 0 && !slices.ContainsFunc(slices.Concat(n.all, n.any, n.others), func(next *node) bool {
		return !next.finite(budget)
	})
}

func (p parser) node(raw rawjson.Value) *node {
	if raw.Kind() != '{' {
		return nil
	}
	n := new(node)
	p.fill(n, raw)
	return n
}

func (p parser) fill(n *node, raw rawjson.Value) {
	o := rawjson.AsObject(raw)
	n.raw, n.typeNames, n.required = o, rawjson.Strings(o.Get("type")), rawjson.Strings(o.Get("required"))
	n.items, n.extra = p.node(o.Get("items")), p.node(o.Get("additionalProperties"))
	n.properties = map[string]*node{}
	for _, m := range o.Object("properties") {
		n.order, n.properties[m.Name] = append(n.order, m.Name), p.node(m.Value)
	}
	for _, m := range o {
		switch m.Name {
		case "$ref":
			n.all = append(n.all, p.ref(rawjson.Unquote(m.Value)))
		case "allOf":
			n.all = append(n.all, p.nodes(m.Value)...)
		case "anyOf", "oneOf":
			n.any = append(n.any, p.nodes(m.Value)...)
		case "not", "if", "then", "else":
			n.others = append(n.others, p.node(m.Value))
		case "dependentSchemas", "dependencies":
			for _, dependent := range rawjson.AsObject(m.Value) {
				n.others = append(n.others, p.node(dependent.Value))
			}
		}
	}
}

func (p parser) nodes(list rawjson.Value) (nodes []*node) {
	for _, raw := range rawjson.AsArray(list) {
		nodes = append(nodes, p.node(raw))
	}
	return nodes
}

func (p parser) ref(ref string) *node {
	if n, ok := p.refs[ref]; ok || !strings.HasPrefix(ref, "#/") {
		return n
	}
	target := p.root
	pointer, _ := url.PathUnescape(ref[1:])
	for name := range jsontext.Pointer(pointer).Tokens() {
		items := rawjson.AsArray(target)
		if i, err := strconv.Atoi(name); err == nil && 0 <= i && i < len(items) {
			target = items[i]
		} else {
			target = rawjson.AsObject(target).Get(name)
		}
	}
	n := new(node)
	p.refs[ref] = n
	p.fill(n, target)
	return n
}

// parts returns n and every schema that must hold together with it.
func (n *node) parts() []*node {
	if n == nil {
		return nil
	}
	parts := []*node{n}
	for _, part := range n.all {
		parts = append(parts, part.parts()...)
	}
	return parts
}

// types returns the JSON types that n allows, or nil if it does not say.
func (n *node) types() []string {
	for _, part := range n.parts() {
		if part.typeNames != nil {
			return part.typeNames
		}
		var union []string
		for _, value := range part.choices() {
			union = append(union, typeOf(value))
		}
		for _, branch := range part.any {
			types := branch.types()
			if types == nil {
				union = nil
				break
			}
			union = append(union, types...)
		}
		if union != nil {
			slices.Sort(union)
			return slices.Compact(union)
		}
	}
	return nil
}

// choices returns the only values that n allows, or nil.
func (n *node) choices() []rawjson.Value {
	for _, part := range n.parts() {
		if only := part.raw.Get("const"); only != nil {
			return []rawjson.Value{only}
		}
		if enum := rawjson.AsArray(part.raw.Get("enum")); enum != nil {
			return enum
		}
	}
	return nil
}

// as returns the schemas that apply to a value of the given type. Of several
// alternatives it takes one only when no other allows that type.
func (n *node) as(typeName string) []*node {
	parts := n.parts()
	for _, part := range parts {
		branches := slices.DeleteFunc(slices.Clone(part.any), func(b *node) bool {
			types := b.types()
			return types != nil && !slices.Contains(types, typeName)
		})
		if len(branches) == 1 {
			parts = append(parts, branches[0].as(typeName)...)
		}
	}
	return parts
}

func (n *node) property(name string) *node {
	var extra *node
	for _, part := range n.as("object") {
		if property, ok := part.properties[name]; ok {
			return property
		}
		if part.extra != nil && !part.raw.Has("patternProperties") {
			extra = part.extra
		}
	}
	return extra
}

func (n *node) item() *node {
	for _, part := range n.as("array") {
		if part.items != nil && !part.raw.Has("prefixItems") {
			return part.items
		}
	}
	return nil
}

func (n *node) names() (names []string) {
	for _, part := range n.as("object") {
		names = append(names, part.order...)
	}
	return names
}

func (n *node) requires() (names []string) {
	for _, part := range n.as("object") {
		names = append(names, part.required...)
	}
	return names
}

func typeOf(v rawjson.Value) string {
	switch v.Kind() {
	case '"':
		return "string"
	case '0':
		return "number"
	case 't', 'f':
		return "boolean"
	case '[':
		return "array"
	case '{':
		return "object"
	default:
		return "null"
	}
}

// fits reports whether v has one of the types. No types means any.
func fits(v rawjson.Value, types []string) bool {
	have := typeOf(v)
	return types == nil || slices.Contains(types, have) || have == "number" && slices.Contains(types, "integer")
}
