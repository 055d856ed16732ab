package config

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
)

// ServerSchema returns a JSON Schema that gives the type of each key of a server's table.
func ServerSchema() rawjson.Value {
	return rawjson.Object{}.With("properties", serverKeys().Value()).Value()
}

func serverKeys() (keys rawjson.Object) {
	types := map[reflect.Kind]string{
		reflect.String: `{"type":"string"}`, reflect.Bool: `{"type":"boolean"}`, reflect.Int: `{"type":"integer"}`,
		reflect.Float64: `{"type":"number"}`, reflect.Slice: `{"type":"array","items":{"type":"string"}}`,
		reflect.Map: `{"type":"object"}`, reflect.Struct: `{"type":"object"}`,
	}
	for field := range reflect.TypeFor[Server]().Fields() {
		t := field.Type
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "-" && field.IsExported() {
			keys = keys.With(name, rawjson.Value(types[t.Kind()]))
		}
	}
	return keys
}

// ParseServer reads one table that comes from no file. Every key must be known.
func ParseServer(name string, table rawjson.Value) (*Server, error) {
	keys := serverKeys()
	for _, m := range rawjson.AsObject(table) {
		if !keys.Has(m.Name) {
			var known []string
			for _, key := range keys {
				known = append(known, key.Name)
			}
			return nil, fmt.Errorf("a server has no key %q.%s The keys are %s", m.Name, text.Suggest(m.Name, known), text.List(known, "and"))
		}
	}
	d := &Document{offset: func(jsontext.Pointer) int { return -1 }}
	s, err := d.server(new(Config), Dialect{}, jsontext.Pointer("").AppendToken(name), table)
	if fault, ok := errors.AsType[*Error](err); ok {
		return nil, errors.New(fault.Cause)
	}
	if !strings.Contains(s.URL, "${") {
		if err := s.check(); err != nil {
			return nil, fmt.Errorf("server %q cannot be used: %w", name, err)
		}
	}
	return s, nil
}
