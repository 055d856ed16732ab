package modeltest

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The rules here are written apart from package dialect, so that they can catch its mistakes.

// toolRules are one provider's demands on a tool.
type toolRules struct {
	name     string // a pattern
	argument string // a pattern for the names of the root's properties
	notRoot  []string
	node     func(schema object) error
}

func openAIRules() toolRules {
	return toolRules{name: `^[a-zA-Z0-9_-]{1,64}$`, notRoot: []string{"oneOf", "anyOf", "allOf", "enum", "not"}, node: needsItems}
}

func anthropicRules() toolRules {
	return toolRules{name: `^[a-zA-Z0-9_-]{1,128}$`, argument: `^[a-zA-Z0-9_.-]{1,64}$`, notRoot: []string{"oneOf", "anyOf", "allOf"}}
}

func geminiRules() toolRules {
	return toolRules{name: `^[a-zA-Z_][a-zA-Z0-9_.:-]{0,127}$`, node: func(schema object) error {
		known := strings.Fields(`type format title description nullable enum default example items minItems maxItems properties required
			minProperties maxProperties propertyOrdering minLength maxLength pattern minimum maximum anyOf`)
		for keyword := range schema {
			if !slices.Contains(known, keyword) {
				return fmt.Errorf("unknown name %q", keyword)
			}
		}
		if _, list := schema["type"].([]any); list {
			return errors.New("type is not repeating, cannot start list")
		}
		return needsItems(schema)
	}}
}

func needsItems(schema object) error {
	if slices.Contains(list(schema["type"]), "array") && schema["items"] == nil {
		return errors.New("array schema missing items")
	}
	return nil
}

func list(v any) []any {
	if items, ok := v.([]any); ok || v == nil {
		return items
	}
	return []any{v}
}

func matches(pattern, s string) bool { return regexp.MustCompile(pattern).MatchString(s) }

func (r toolRules) check(name string, schema object) error {
	if !matches(r.name, name) {
		return fmt.Errorf("the tool name %q does not match %s", name, r.name)
	}
	properties, ok := schema["properties"].(object)
	if schema["type"] != "object" || !ok || slices.ContainsFunc(r.notRoot, func(k string) bool { return schema[k] != nil }) {
		return fmt.Errorf("invalid schema for %s: its root must be an object with properties, and have none of %v", name, r.notRoot)
	}
	for argument := range properties {
		if r.argument != "" && !matches(r.argument, argument) {
			return fmt.Errorf("invalid schema for %s: the property %q does not match %s", name, argument, r.argument)
		}
	}
	if err := r.walk(schema, schema); err != nil {
		return fmt.Errorf("invalid schema for %s: %w", name, err)
	}
	return nil
}

func (r toolRules) walk(root object, node any) error {
	schema, ok := node.(object)
	if !ok {
		return fmt.Errorf("%v is not a schema", node)
	}
	for _, kind := range list(schema["type"]) {
		if !slices.Contains([]any{"string", "number", "integer", "boolean", "array", "object", "null"}, kind) {
			return fmt.Errorf("%v is not a type", kind)
		}
	}
	if _, ok := schema["required"].([]any); !ok && schema["required"] != nil {
		return errors.New("required is not a list")
	}
	if ref, ok := schema["$ref"].(string); ok && !resolves(root, ref) {
		return fmt.Errorf("the reference %s leads nowhere", ref)
	}
	if r.node != nil {
		if err := r.node(schema); err != nil {
			return err
		}
	}
	children := slices.Concat(list(schema["anyOf"]), list(schema["oneOf"]), list(schema["allOf"]))
	if items := schema["items"]; items != nil {
		children = append(children, items)
	}
	for _, keyword := range []string{"properties", "$defs", "definitions"} {
		members, _ := schema[keyword].(object)
		for _, member := range members {
			children = append(children, member)
		}
	}
	for _, child := range children {
		if err := r.walk(root, child); err != nil {
			return err
		}
	}
	return nil
}

func resolves(root object, ref string) bool {
	path := strings.Split(ref, "/")
	for _, name := range path[1:] {
		root, _ = root[name].(object)
	}
	return path[0] == "#" && root != nil
}
