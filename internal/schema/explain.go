package schema

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
)

const (
	maxFaults       = 8
	maxShownValue   = 60
	maxExampleDepth = 4
	maxCause        = 8 << 10
)

// faults describes the common mistakes in v, at path, in words that a model can
// act on. It finds none where only the validator can tell what is wrong.
func (n *node) faults(path string, v rawjson.Value) []string {
	if n == nil {
		return nil
	}
	shown := text.Clip(string(v), maxShownValue)
	if types := n.types(); !fits(v, types) {
		return []string{fmt.Sprintf("argument %q must be of type %s, not %s", path, text.List(types, "or"), shown)}
	}
	same := func(choice rawjson.Value) bool { return bytes.Equal(rawjson.Canonical(choice), rawjson.Canonical(v)) }
	if choices := n.choices(); choices != nil && !slices.ContainsFunc(choices, same) {
		return []string{fmt.Sprintf("argument %q must be one of %s, not %s", path, rawjson.Array(choices...), shown)}
	}
	if v.Kind() == '{' {
		return n.objectFaults(path, rawjson.AsObject(v))
	}
	var faults []string
	for i, item := range rawjson.AsArray(v) {
		if faults = append(faults, n.item().faults(fmt.Sprintf("%s[%d]", path, i), item)...); len(faults) >= maxFaults {
			break
		}
	}
	return faults
}

func (n *node) objectFaults(path string, o rawjson.Object) (faults []string) {
	if path != "" {
		path += "."
	}
	declared := n.names()
	closed := slices.ContainsFunc(n.as("object"), func(part *node) bool {
		return part.raw.Get("additionalProperties").Kind() == 'f' && !part.raw.Has("patternProperties")
	})
	for _, m := range o {
		if len(faults) >= maxFaults {
			return faults
		}
		if !closed || slices.Contains(declared, m.Name) {
			faults = append(faults, n.property(m.Name).faults(path+m.Name, m.Value)...)
			continue
		}
		hint := "it takes no arguments"
		if near := text.Nearest(m.Name, declared); near != nil {
			hint = fmt.Sprintf("did you mean %q?", near[0])
		} else if declared != nil {
			hint = "known: " + strings.Join(declared, ", ")
		}
		faults = append(faults, fmt.Sprintf("unknown argument %q (%s)", text.Clip(path+m.Name, maxShownValue), hint))
	}
	for _, name := range n.requires() {
		if o.Get(name) == nil {
			faults = append(faults, fmt.Sprintf("required argument %q is missing", path+name))
		}
	}
	return faults
}

func explainSyntax(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && errors.Is(err, jsontext.ErrDuplicateName) {
		return fmt.Errorf("argument %q is given twice", syntax.JSONPointer.LastToken())
	}
	return fmt.Errorf("the arguments are not valid JSON: %w", err)
}

// explainValidation rewords the validator's chain of schema locations.
func explainValidation(err error) error {
	message := err.Error()
	if len(message) > 2*maxCause { // it quotes a long value, over which the patterns would take seconds
		message = strings.ToValidUTF8(message[:maxCause]+"…"+message[len(message)-maxCause:], "")
	}
	step := regexp.MustCompile(`validating (?:\S*/properties/(\S+?)(?:/items)*|\S+): `)
	var path []string
	for _, match := range step.FindAllStringSubmatch(message, -1) {
		if match[1] != "" {
			path = append(path, match[1])
		}
	}
	cause := text.Clip(text.OneLine(explainBound(step.ReplaceAllString(message, ""))), 300)
	if path == nil {
		return fmt.Errorf("the arguments do not fit the schema: %s", cause)
	}
	return fmt.Errorf("argument %q is not allowed: %s", strings.Join(slices.Compact(path), "."), cause)
}

// explainBound rewords a bound that was passed. The validator gives a number as a
// fraction, and quotes a string whole before it names the bound.
func explainBound(cause string) string {
	for pattern, wording := range map[string]string{
		`^maximum: \S+ is greater than (-?\d+)(?:\.0+|(\.\d*[1-9])0*)$`:        "it must be at most $1$2",
		`^minimum: \S+ is less than (-?\d+)(?:\.0+|(\.\d*[1-9])0*)$`:           "it must be at least $1$2",
		`^maxLength: .* contains (\d+) Unicode code points, more than (\d+)$`:  "it has $1 characters, and may have $2",
		`^minLength: .* contains (\d+) Unicode code points, fewer than (\d+)$`: "it has $1 characters, and needs $2",
		`^maxItems: array length (\d+) is greater than (\d+)$`:                 "it has $1 items, and may have $2",
		`^minItems: array length (\d+) is less than (\d+)$`:                    "it has $1 items, and needs $2",
	} {
		if bound := regexp.MustCompile(pattern); bound.MatchString(cause) {
			return bound.ReplaceAllString(cause, wording)
		}
	}
	return cause
}

// Example returns arguments of the right shape, with only the required ones.
func (s *Schema) Example() rawjson.Value {
	if !slices.Contains(s.root.types(), "object") {
		return rawjson.Value("{}")
	}
	return s.root.example("", maxExampleDepth)
}

func (n *node) example(name string, depth int) rawjson.Value {
	var keywords rawjson.Object
	for _, part := range n.parts() {
		keywords = append(keywords, part.raw...)
	}
	given := slices.Concat(rawjson.AsArray(keywords.Get("examples")), n.choices())
	if keywords.Has("default") {
		given = append(given, keywords.Get("default"))
	}
	if len(given) > 0 && name != "" {
		return given[0]
	}
	is := func(typeName string) bool { return slices.Contains(n.types(), typeName) }
	switch {
	case is("object"):
		o := rawjson.Object{}
		for _, property := range n.requires() {
			if depth > 0 {
				o = o.With(property, n.property(property).example(property, depth-1))
			}
		}
		return o.Value()
	case is("array") && depth > 0:
		return rawjson.Array(n.item().example(name, depth-1))
	case is("boolean"):
		return rawjson.Value("false")
	case is("integer") || is("number"):
		for _, bound := range []string{"minimum", "maximum"} {
			if keywords.Has(bound) {
				return keywords.Get(bound)
			}
		}
		return rawjson.Value("1")
	}
	return rawjson.Quote("<" + name + ">")
}

// Refusal words an error from [Schema.Check] for whoever called the named tool.
func (s *Schema) Refusal(tool string, err error) error {
	return fmt.Errorf("%s was not called: %w. A valid call has arguments like %s", tool, err, s.Example())
}
