package openapi

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/patchbay/patchbay/internal/dialect"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/schema"
)

// Where an argument goes. The first four are OpenAPI's own words.
const (
	inPath   = "path"
	inQuery  = "query"
	inHeader = "header"
	inCookie = "cookie"
	inBody   = "body"  // it is the whole body
	inField  = "field" // it is one property of the body
)

// An endpoint is an operation made ready to call. It keeps no part of the document, which can be freed.
type endpoint struct {
	*service
	base         *url.URL
	method, path string
	reads        bool
	accept       string
	arguments    []argument
	body         *body
	input        rawjson.Value
	// integers writes 7.0, as some models send it, as 7. It fills in no defaults, which are the service's to apply.
	integers func() *schema.Schema
}

// An argument is one property of a tool's input.
type argument struct {
	parameter
	key      string // what the model calls it
	in       string
	required bool
	schema   rawjson.Value
}

func (s *service) endpoint(doc *document, op *operation) (*endpoint, error) {
	base, err := s.baseOf(doc, op)
	if err != nil {
		return nil, err
	}
	route, _, _ := strings.Cut(op.path, "#") // some descriptions tell two uses of a path apart this way
	e := &endpoint{service: s, base: base, method: op.method, path: route, reads: op.reads(), accept: accepts(doc, op)}
	t := newTranslator(doc)
	if err := e.addParameters(t, op); err != nil {
		return nil, err
	}
	if err := e.addBody(t, op); err != nil {
		return nil, err
	}
	e.nameArguments()
	// Hosts pass a schema on as it is, and one that a provider refuses fails the whole request.
	e.input, err = schema.Map(e.inputSchema(t.defs), func(s rawjson.Object) (rawjson.Object, error) { return dialect.All.Mend(s), nil })
	e.integers = sync.OnceValue(func() *schema.Schema {
		bare, _ := schema.Map(e.input, func(s rawjson.Object) (rawjson.Object, error) { return s.Without("default"), nil })
		return schema.Compile(bare)
	})
	return e, cmp.Or(t.err, err)
}

// nameArguments gives each argument a key of its own that every provider takes.
func (e *endpoint) nameArguments() {
	taken := names{}
	for i := range e.arguments {
		a := &e.arguments[i]
		key := cmp.Or(identifier(a.name, ".-"), "argument")
		if taken[key] > 0 && key == a.name {
			key = identifier(strings.Replace(a.in, inField, inBody, 1)+"_"+key, ".-")
		}
		if a.key = taken.claim(key); a.key != a.name {
			s := rawjson.AsObject(a.schema)
			a.schema = s.WithText("description", strings.TrimSpace("Sent as "+a.name+". "+s.Text("description"))).Value()
		}
	}
}

func (e *endpoint) addParameters(t *translator, op *operation) error {
	// An operation's own parameter hides the path's of the same name.
	for _, raw := range slices.Concat(rawjson.AsArray(op.fields.Get("parameters")), rawjson.AsArray(op.shared.Get("parameters"))) {
		p, err := t.doc.object(raw)
		if err != nil {
			return err
		}
		name, in := p.Text("name"), p.Text("in")
		if e.has(in, name) || !e.isOpen(in, name) {
			continue
		}
		a := argument{parameter: newParameter(name, in, p), in: in, required: in == inPath || p.Bool("required")}
		declared := p.Get("schema")
		if content := p.Object("content"); len(content) > 0 {
			declared, a.json = rawjson.AsObject(content[0].Value).Get("schema"), isJSON(content[0].Name)
		}
		a.schema = described(t.schema(declared, 0), p).Value()
		e.arguments = append(e.arguments, a)
	}
	for _, part := range strings.Split(e.path, "{")[1:] {
		if name, _, _ := strings.Cut(part, "}"); !e.has(inPath, name) {
			e.arguments = append(e.arguments, argument{
				parameter: newParameter(name, inPath, nil), in: inPath, required: true, schema: rawjson.Value(`{"type":"string"}`),
			})
		}
	}
	return nil
}

func (e *endpoint) has(in, name string) bool {
	return slices.ContainsFunc(e.arguments, func(a argument) bool { return a.in == in && a.name == name })
}

// isOpen reports whether a parameter is the model's to give, and not the config's or HTTP's.
func (e *endpoint) isOpen(in, name string) bool {
	switch in {
	case inQuery:
		return !e.base.Query().Has(name)
	case inHeader:
		reserved := []string{"Accept", "Accept-Encoding", "Authorization", "Connection", "Content-Length", "Content-Type", "Cookie", "Host", "Transfer-Encoding"}
		return e.headers.Values(name) == nil && !slices.Contains(reserved, http.CanonicalHeaderKey(name))
	case inCookie:
		_, err := (&http.Request{Header: e.headers}).Cookie(name)
		return err != nil
	}
	return in == inPath
}

// described gives a schema the description of the parameter or body that holds it.
func described(s, holder rawjson.Object) rawjson.Object {
	if description := holder.Text("description"); description != "" {
		return s.WithText("description", description)
	}
	return s
}

// accepts asks for JSON where a successful response may be JSON.
func accepts(doc *document, op *operation) string {
	for _, m := range op.fields.Object("responses") {
		if !strings.HasPrefix(m.Name, "2") {
			continue
		}
		response, _ := doc.object(m.Value) // a call works without knowing its response
		for _, media := range response.Object("content") {
			if isJSON(media.Name) {
				return media.Name + ", */*;q=0.5"
			}
		}
	}
	return "*/*"
}

func (e *endpoint) inputSchema(defs rawjson.Object) rawjson.Value {
	var properties rawjson.Object
	var required []string
	for _, a := range e.arguments {
		properties = append(properties, rawjson.Member{Name: a.key, Value: a.schema})
		if a.required {
			required = append(required, a.key)
		}
	}
	s := rawjson.Object{}.WithText("type", "object").With("properties", properties.Value())
	if required != nil {
		s = s.With("required", rawjson.Of(required))
	}
	if defs != nil {
		s = s.With("$defs", defs.Value())
	}
	return s.With("additionalProperties", rawjson.Of(false)).Value()
}
