// Package schema checks and repairs tool arguments against a JSON Schema, and
// makes schemas from Go types.
package schema

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/patchbay/patchbay/internal/rawjson"
)

var errCrowded = errors.New("the arguments have " + rawjson.ErrCrowded.Error())

// A Schema is a tool's input schema, ready for use. It is safe for concurrent use.
type Schema struct {
	root  *node
	sieve *sieve
	// mayDefault is false if no property has a default.
	mayDefault bool
	// validator is built when the sieve first holds something back.
	validator func() (*jsonschema.Resolved, error)
}

// Compile prepares a schema. It never fails, because a server's broken schema
// must not block its tool: such a schema still guides repair, and accepts anything.
func Compile(raw rawjson.Value) *Schema {
	s := &Schema{mayDefault: bytes.Contains(raw, []byte(`"default"`))}
	raw, err := adapt(raw)
	if err == nil {
		s.root, err = parse(raw)
	}
	s.sieve = sieves{}.of(s.root)
	s.validator = sync.OnceValues(func() (*jsonschema.Resolved, error) {
		if err != nil {
			return nil, err
		}
		return newValidator(raw)
	})
	return s
}

// Err says why the schema cannot be used for validation, or is nil. It wraps
// [errors.ErrUnsupported] if the schema may be valid all the same.
func (s *Schema) Err() error {
	_, err := s.validator()
	return err
}

// Check returns the arguments that the tool should get: args itself if it is
// valid, or a repaired copy. Otherwise the error names the faulty arguments.
func (s *Schema) Check(args rawjson.Value) (rawjson.Value, error) {
	if kind := args.Kind(); len(args) == 0 || kind == 'n' {
		args = rawjson.Value("{}")
	} else if inner := rawjson.Value(rawjson.Unquote(args)); inner.Kind() == '{' {
		args = inner
	}
	if args.Kind() != '{' {
		return nil, errors.New("the arguments must be a JSON object")
	}
	if rawjson.Crowded(args) {
		return nil, errCrowded
	}
	if s.sieve.passes(args) {
		return args, nil
	}
	err := s.validate(args)
	if err == nil && s.Err() == nil {
		return args, nil
	}
	if _, malformed := errors.AsType[*jsontext.SyntacticError](err); malformed {
		return nil, explainSyntax(err)
	}
	repaired := s.root.repair(args)
	if rawjson.Crowded(repaired) {
		return nil, errCrowded
	}
	if s.sieve.passes(repaired) {
		return repaired, nil
	}
	if err = s.validate(repaired); err == nil {
		return repaired, nil
	}
	if faults := s.root.faults("", repaired); len(faults) > 0 {
		return nil, errors.New(strings.Join(faults[:min(len(faults), maxFaults)], "; "))
	}
	return nil, explainValidation(err)
}

// validate refuses repeated keys, since a rule and a server could each read a different one.
func (s *Schema) validate(args rawjson.Value) error {
	var v any
	if err := json.Unmarshal(args, &v, jsontext.AllowInvalidUTF8(true)); err != nil {
		return err
	}
	if validator, err := s.validator(); err == nil {
		return validator.Validate(v)
	}
	return nil
}

// FromText gives a command-line value the type that the schema wants for the
// named argument. Text that does not fit stays a string, for Check to name.
func (s *Schema) FromText(name, value string) rawjson.Value {
	quoted, literal := rawjson.Quote(value), rawjson.Value(strings.TrimSpace(value))
	property := s.root.property(name)
	types := property.types()
	switch {
	case slices.Contains(types, "string"):
		return quoted
	case literal.IsValid() && (len(types) == 0 || fits(literal, types)):
		return literal
	case slices.Contains(types, "array") && literal.Kind() != '[':
		return rawjson.Array(property.item().repair(quoted))
	}
	return property.repair(quoted)
}

// Properties returns the names of the declared arguments, in order.
func (s *Schema) Properties() []string { return s.root.names() }
