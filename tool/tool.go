package tool

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/schema"
	"github.com/patchbay/patchbay/internal/text"
)

// A Spec describes a tool to models and hosts. Give the hints for the worst
// that the tool can do: hosts decide by them whether to ask their user.
type Spec struct {
	Name string
	// Description says what the tool does, when to use it, and what its limits are.
	Description string

	ReadOnly    bool // it changes nothing
	Destructive bool // it may delete or overwrite
	Idempotent  bool // repeating a call changes nothing more
	OpenWorld   bool // it reaches beyond a closed set of things, as a web search does

	// SelfPaged says that the tool keeps each result within [PageLimit] and takes
	// an offset for the rest, so that a gateway need not page it again.
	SelfPaged bool
}

type entry struct {
	spec       Spec
	definition rawjson.Value
	input      rawjson.Value
	schema     func() *schema.Schema
	run        func(context.Context, jsontext.Value) (*Result, error)
	preview    func(context.Context, jsontext.Value) Effect
}

// Add adds a tool whose arguments are the fields of the struct In. These tags
// shape its schema:
//
//	json:"name,omitempty"  the argument's name; without omitempty or a default it is required
//	jsonschema:"text"      its description
//	enum:"a,b"             its only values
//	default:"20"           its value when left out
//	min:"1" max:"100"      bounds on a number, or on the length of a string or list
//
// Arguments are repaired and validated before fn runs. If Out is string, the
// result is that text; if it is *[Result], it is sent as it is; any other type
// is sent as JSON, both as text and as structured content.
//
// Add panics if In has no schema or the name is taken.
func Add[In, Out any](s *Server, spec Spec, fn func(context.Context, In) (Out, error)) *Tool[In] {
	input, err := inputOf[In]()
	if err != nil {
		panic(fmt.Sprintf("tool %s: %v", spec.Name, err))
	}
	t := &Tool[In]{input: input}
	t.entry = s.add(spec, input.doc, func(ctx context.Context, args jsontext.Value) (*Result, error) {
		in, err := input.decode(args)
		if err != nil {
			return nil, err
		}
		out, err := fn(ctx, in)
		if err != nil {
			return nil, err
		}
		return resultOf(out)
	})
	return t
}

// AddRaw adds a tool whose input schema is made at run time. fn gets arguments
// that fit the schema. AddRaw panics if the name is taken.
func AddRaw(s *Server, spec Spec, inputSchema jsontext.Value, fn func(context.Context, jsontext.Value) (*Result, error)) {
	s.add(spec, schema.Portable(inputSchema), fn)
}

func (s *Server) add(spec Spec, input rawjson.Value, run func(context.Context, jsontext.Value) (*Result, error)) *entry {
	if s.byName[spec.Name] != nil {
		panic("tool " + spec.Name + " is added twice")
	}
	e := &entry{spec: spec, input: input, run: run}
	e.schema = sync.OnceValue(func() *schema.Schema { return schema.Compile(input) })
	e.definition = rawjson.Object{}.WithText("name", spec.Name).WithText("description", spec.Description).
		With("inputSchema", input).With("annotations", spec.hints()).Value()
	s.tools, s.byName[spec.Name] = append(s.tools, e), e
	return e
}

// hints always gives the tool's class, and the other hints where they differ from MCP's defaults.
func (spec Spec) hints() rawjson.Value {
	hints := fmt.Appendf(nil, `{"readOnlyHint":%t`, spec.ReadOnly)
	if !spec.ReadOnly {
		hints = fmt.Appendf(hints, `,"destructiveHint":%t`, spec.Destructive)
		if spec.Idempotent {
			hints = append(hints, `,"idempotentHint":true`...)
		}
	}
	if !spec.OpenWorld {
		hints = append(hints, `,"openWorldHint":false`...)
	}
	return append(hints, '}')
}

// Spec returns the description of the named tool.
func (s *Server) Spec(name string) (Spec, bool) {
	if e := s.byName[name]; e != nil {
		return e.spec, true
	}
	return Spec{}, false
}

// A Tool is a tool that was added with [Add].
type Tool[In any] struct {
	entry *entry
	input *input[In]
}

func (s *Server) callTool(ctx context.Context, req *Request) (rawjson.Object, error) {
	e := s.byName[req.Name]
	if e == nil {
		return nil, fmt.Errorf("tool %q %w.%s", req.Name, ErrNotFound, text.Suggest(req.Name, slices.Sorted(maps.Keys(s.byName))))
	}
	result, err := guarded(req.Name, func() (*Result, error) {
		args := req.Arguments
		if !req.Checked {
			var err error
			if args, err = e.schema().Check(args); err != nil {
				return nil, e.schema().Refusal(req.Name, err)
			}
		}
		return e.run(ctx, args)
	})
	if q, ok := errors.AsType[*question](err); ok {
		return q.result(), nil
	}
	if err != nil {
		result = failure(err)
	}
	return result.encode(), nil
}
