package tool

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"
)

// A Class says how much harm a call can do.
type Class int

// The classes, from least to most harmful. The zero Class means "as the tool is listed".
const (
	Read Class = iota + 1
	Write
	Destructive
)

func (c Class) String() string {
	switch c {
	case Read:
		return "read"
	case Write:
		return "write"
	case Destructive:
		return "destructive"
	}
	return "unknown"
}

// An Effect is what one call would do, as far as can be told before it runs.
type Effect struct {
	// Class may be lower than the tool's, as when a write replaces no file.
	Class Class
	// Resolved gives, for an argument that can be spelt in many ways, the
	// spellings of what it really names, such as a path with its links followed.
	// A gateway's rules match these.
	Resolved map[string][]string
}

// Preview registers fn to tell a gateway the effect of a call before the call
// is authorised. fn must change nothing.
func (t *Tool[In]) Preview(fn func(context.Context, In) Effect) {
	t.entry.preview = func(ctx context.Context, args jsontext.Value) Effect {
		in, err := t.input.decode(args)
		if err != nil {
			return Effect{}
		}
		return fn(ctx, in)
	}
}

// Preview returns the effect of calling a tool with valid arguments, or the
// zero Effect if the tool does not say.
func (s *Server) Preview(ctx context.Context, name string, args jsontext.Value) Effect {
	e := s.byName[name]
	if e == nil || e.preview == nil {
		return Effect{}
	}
	effect, _ := guarded(name, func() (Effect, error) { return e.preview(ctx, args), nil })
	return effect
}

// Allowed reports whether this call was authorised for an action of class c.
// Things can change after a preview, so a handler whose preview lowered its
// class asks here before it does anything worse.
func Allowed(ctx context.Context, c Class) bool {
	allowed := callOf(ctx).Allowed
	return allowed == 0 || c <= allowed
}
