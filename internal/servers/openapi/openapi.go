// Package openapi is the built-in server that makes a tool of each operation in
// an OpenAPI 3.0 or 3.1 description.
//
// The description stays raw JSON, and only what the chosen operations refer to
// is ever read. That keeps order and numbers exact, and a large one cheap.
package openapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/tool"
)

const maxDescription = 1000 // characters; OpenAI takes 1,024

// Options are the keys of an openapi server's table.
type Options struct {
	// Spec is the description's file or URL, in JSON or YAML.
	Spec string
	// BaseURL replaces the description's servers. Its query goes with every call.
	BaseURL string
	// Headers go with every call. Arguments cannot replace them.
	Headers map[string]string
	// Tags and Operations, if either is given, keep the operations that have one
	// of the tags or match one of the globs.
	Tags, Operations []string
	// Write adds the operations that change things.
	Write bool
}

// New loads the description and returns its server.
func New(ctx context.Context, opts Options) (*tool.Server, error) {
	if opts.Spec == "" {
		return nil, errors.New(`it has no spec. Give it the file or URL of an OpenAPI description, as in spec = "~/api/openapi.yaml"`)
	}
	svc, err := newService(opts)
	if err != nil {
		return nil, err
	}
	doc, err := svc.load(ctx, opts.Spec)
	if err != nil {
		return nil, fmt.Errorf("its spec %s %w", opts.Spec, err)
	}
	operations, err := doc.operations()
	if err == nil {
		operations, err = choose(operations, opts)
	}
	if err != nil {
		return nil, err
	}
	info := doc.root.Object("info")
	s := tool.NewServer("openapi", describe(info.Text("title"), info.Text("description")))
	for _, op := range operations {
		e, err := svc.endpoint(doc, op)
		if err != nil {
			return nil, fmt.Errorf("its operation %s cannot be used: %w", op.id, err)
		}
		tool.AddRaw(s, op.spec(), e.input, e.call)
	}
	return s, nil
}

func (op *operation) spec() tool.Spec {
	description := cmp.Or(describe(op.fields.Text("summary"), op.fields.Text("description")), "Send "+op.method+" "+op.path+" to the service.")
	if op.fields.Bool("deprecated") {
		description = "Deprecated. " + description
	}
	return tool.Spec{
		Name:        op.name,
		Description: description,
		ReadOnly:    op.reads(),
		Destructive: op.method == http.MethodDelete,
		Idempotent:  op.method == http.MethodDelete || op.method == http.MethodPut,
		OpenWorld:   true,
	}
}

func describe(summary, detail string) string {
	if summary == "" || detail == "" || summary == detail {
		return text.Clip(cmp.Or(summary, detail), maxDescription)
	}
	return text.Clip(summary+"\n"+detail, maxDescription)
}

func texts(list rawjson.Value) (out []string) {
	for _, item := range rawjson.AsArray(list) {
		out = append(out, rawjson.Plain(item))
	}
	return out
}
