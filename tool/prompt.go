package tool

import (
	"context"
	"fmt"
	"slices"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// A Prompt describes a ready-made message that a user can pick in a host.
type Prompt struct {
	Name        string
	Description string
}

type prompt struct {
	Prompt
	input  rawjson.Value
	render func(context.Context, rawjson.Value) (string, error)
}

// AddPrompt adds a prompt whose arguments are the fields of the struct In,
// tagged as for [Add]. fn returns the user's message.
func AddPrompt[In any](s *Server, spec Prompt, fn func(context.Context, In) (string, error)) {
	input, err := inputOf[In]()
	if err != nil {
		panic(fmt.Sprintf("prompt %s: %v", spec.Name, err))
	}
	render := func(ctx context.Context, args rawjson.Value) (string, error) {
		args, err := input.schema().Check(args)
		if err != nil {
			return "", input.schema().Refusal(spec.Name, err)
		}
		in, err := input.decode(args)
		if err != nil {
			return "", err
		}
		return fn(ctx, in)
	}
	s.prompts = append(s.prompts, &prompt{spec, input.doc, render})
}

func (p *prompt) definition() rawjson.Value {
	type argument struct {
		Name        string `json:"name"`
		Description string `json:"description,omitempty"`
		Required    bool   `json:"required,omitzero"`
	}
	input := rawjson.AsObject(p.input)
	required := rawjson.Strings(input.Get("required"))
	var arguments []argument
	for _, m := range input.Object("properties") {
		arguments = append(arguments, argument{
			Name:        m.Name,
			Description: rawjson.AsObject(m.Value).Text("description"),
			Required:    slices.Contains(required, m.Name),
		})
	}
	return rawjson.Object{}.WithText("name", p.Name).WithText("description", p.Description).
		With("arguments", rawjson.Of(arguments)).Value()
}

func (s *Server) getPrompt(ctx context.Context, req *Request) (rawjson.Object, error) {
	i := slices.IndexFunc(s.prompts, func(p *prompt) bool { return p.Name == req.Name })
	if i < 0 {
		return nil, fmt.Errorf("prompt %q %w", req.Name, ErrNotFound)
	}
	p := s.prompts[i]
	body, err := guarded(p.Name, func() (string, error) { return p.render(ctx, req.Arguments) })
	if err != nil {
		return nil, err
	}
	message := rawjson.Object{}.WithText("role", "user").With("content", Text(body).appendBlock(nil))
	return rawjson.Object{}.WithText("description", p.Description).With("messages", rawjson.Array(message.Value())), nil
}
