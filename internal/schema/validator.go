package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// adapt rewrites what servers commonly send and the validator would misread.
func adapt(raw rawjson.Value) (rawjson.Value, error) {
	// Leaving a rule out only ever allows more, unless one of these turns it round.
	negates := slices.ContainsFunc([]string{`"not"`, `"oneOf"`, `"if"`}, func(keyword string) bool {
		return bytes.Contains(raw, []byte(keyword))
	})
	return Map(raw, func(o rawjson.Object) (rawjson.Object, error) {
		if types := rawjson.Strings(o.Get("type")); o.Bool("nullable") && types != nil && !slices.Contains(types, "null") {
			o = o.With("type", rawjson.Of(append(types, "null")))
		}
		if _, err := syntax.Parse(o.Text("pattern"), syntax.Perl); err != nil {
			if negates {
				return nil, fmt.Errorf("a pattern beyond Go's syntax is an %w", errors.ErrUnsupported)
			}
			o = o.Without("pattern") // such as the lookahead in Zod's e-mail address
		}
		if step := o.Get("multipleOf"); !negates && bytes.ContainsAny(step, ".-") {
			o = o.Without("multipleOf") // in floating point, 19.99 is no multiple of 0.01
		}
		return o, nil
	})
}

func newValidator(raw rawjson.Value) (*jsonschema.Resolved, error) {
	var doc jsonschema.Schema
	if err := doc.UnmarshalJSON(raw); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
			return nil, fmt.Errorf("%s cannot be of type %s", wrong.Field[strings.LastIndex(wrong.Field, ".")+1:], wrong.Value)
		}
		return nil, err
	}
	// The validator knows two drafts; each is read as the nearer one.
	if strings.Contains(doc.Schema, "draft-0") {
		doc.Schema = "http://json-schema.org/draft-07/schema#"
	} else {
		doc.Schema = ""
	}
	doc.ID = ""
	// Encoded again, it shows the keywords as the validator read them, whatever their case.
	read, err := doc.MarshalJSON()
	if err != nil {
		return nil, err
	}
	if err := checkRefs(read); err != nil {
		return nil, err
	}
	return doc.Resolve(nil)
}

// checkRefs refuses references that could overflow the validator's stack, which
// would end the process: loops, and any kind that [parser.ref] cannot follow.
func checkRefs(doc rawjson.Value) error {
	if !bytes.Contains(doc, []byte(`ef":`)) {
		return nil
	}
	var refs []string
	_, err := Map(doc, func(o rawjson.Object) (rawjson.Object, error) {
		ref := o.Text("$ref")
		if o.Has("$id") || o.Has("$dynamicRef") || ref != "" && ref != "#" && !strings.HasPrefix(ref, "#/") {
			return nil, fmt.Errorf("a reference other than a pointer into the schema is an %w", errors.ErrUnsupported)
		}
		refs = append(refs, ref)
		return o, nil
	})
	if err == nil {
		_, err = parse(doc, refs...)
	}
	return err
}
