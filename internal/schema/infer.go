package schema

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// For returns the schema of a Go type. Beyond the json and jsonschema tags it
// reads enum (values separated by commas), default, min and max.
func For(t reflect.Type) (rawjson.Value, error) {
	s, err := jsonschema.ForType(t, &jsonschema.ForOptions{
		TypeSchemas: map[reflect.Type]*jsonschema.Schema{
			reflect.TypeFor[rawjson.Value](): {},
			reflect.TypeFor[[]byte]():        {Type: "string", ContentEncoding: "base64"},
		},
	})
	if err != nil {
		return nil, err
	}
	if err := annotate(s, t); err != nil {
		return nil, err
	}
	doc, err := s.MarshalJSON()
	return Portable(doc), err
}

func annotate(s *jsonschema.Schema, t reflect.Type) error {
	if s == nil {
		return nil
	}
	// Pointers and slices may be null in Go, but a model is better told to leave them out.
	if len(s.Types) == 2 && s.Types[0] == "null" {
		s.Type, s.Types = s.Types[1], nil
	}
	switch t.Kind() {
	case reflect.Pointer:
		return annotate(s, t.Elem())
	case reflect.Slice, reflect.Array:
		return annotate(s.Items, t.Elem())
	case reflect.Map:
		return annotate(s.AdditionalProperties, t.Elem())
	case reflect.Struct:
		return annotateFields(s, t)
	default:
		return nil
	}
}

func annotateFields(s *jsonschema.Schema, t reflect.Type) error {
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" {
			name = field.Name
		}
		property := s.Properties[name]
		if property == nil {
			continue
		}
		if err := annotate(property, field.Type); err != nil {
			return err
		}
		if err := applyTags(property, field.Tag); err != nil {
			return fmt.Errorf("field %s: %w", field.Name, err)
		}
		if property.Default != nil {
			s.Required = slices.DeleteFunc(s.Required, func(required string) bool { return required == name })
		}
	}
	return nil
}

func applyTags(s *jsonschema.Schema, tag reflect.StructTag) error {
	if value, ok := tag.Lookup("default"); ok {
		literal, err := tagValue(s, value)
		if err != nil {
			return err
		}
		s.Default = []byte(literal)
	}
	if values, ok := tag.Lookup("enum"); ok {
		target := s
		if s.Items != nil {
			target = s.Items
		}
		for value := range strings.SplitSeq(values, ",") {
			literal, err := tagValue(target, strings.TrimSpace(value))
			if err != nil {
				return err
			}
			target.Enum = append(target.Enum, literal)
		}
	}
	if err := applyBound(s, tag.Get("min"), &s.Minimum, &s.MinLength, &s.MinItems); err != nil {
		return err
	}
	return applyBound(s, tag.Get("max"), &s.Maximum, &s.MaxLength, &s.MaxItems)
}

func tagValue(s *jsonschema.Schema, value string) (rawjson.Value, error) {
	if s.Type == "string" {
		return rawjson.Quote(value), nil
	}
	if literal := rawjson.Value(value); literal.IsValid() && (s.Type == "" || fits(literal, []string{s.Type})) {
		return literal, nil
	}
	return nil, fmt.Errorf("%q is not of type %s", value, s.Type)
}

// applyBound sets whichever of the three keywords suits the schema's type.
func applyBound(s *jsonschema.Schema, tag string, number **float64, length, items **int) error {
	if tag == "" {
		return nil
	}
	bound, err := strconv.ParseFloat(tag, 64)
	switch {
	case err != nil:
		return fmt.Errorf("bound %q is not a number", tag)
	case s.Type == "string":
		*length = new(int(bound))
	case s.Type == "array":
		*items = new(int(bound))
	default:
		*number = &bound
	}
	return nil
}
