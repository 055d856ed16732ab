package tool

import (
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/schema"
)

// An input ties the struct T to its schema, for a tool, a prompt or a form.
type input[T any] struct {
	doc    rawjson.Value
	schema func() *schema.Schema
}

func inputOf[T any]() (*input[T], error) {
	t := reflect.TypeFor[T]()
	doc, err := schema.For(t)
	if err != nil {
		return nil, err
	}
	o := rawjson.AsObject(doc)
	if o.Text("type") != "object" {
		return nil, fmt.Errorf("arguments must be a struct, not %s", t)
	}
	if !o.Has("properties") { // which some providers insist on
		doc = o.With("properties", rawjson.Value("{}")).Value()
	}
	return &input[T]{doc, sync.OnceValue(func() *schema.Schema { return schema.Compile(doc) })}, nil
}

// decode reads arguments that fit the schema.
func (i *input[T]) decode(args jsontext.Value) (value T, err error) {
	if len(args) == 0 {
		args = jsontext.Value("{}")
	}
	if err = json.Unmarshal(i.schema().Complete(args), &value); err == nil {
		return value, nil
	}
	what := "The arguments cannot be read"
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		what = fmt.Sprintf("Argument %q cannot be read", wrong.JSONPointer.LastToken())
	}
	return value, &Error{What: what, Why: err.Error(), Next: "Correct it and call again."}
}
