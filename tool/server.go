// Package tool writes MCP servers. A typed Go function becomes a tool, and one
// call serves it on stdio or HTTP, in every protocol revision:
//
//	s := tool.NewServer("greeter", "Greets people.")
//	tool.Add(s, tool.Spec{Name: "greet", Description: "Greet a person by name.", ReadOnly: true},
//		func(ctx context.Context, in struct{ Name string `json:"name"` }) (string, error) {
//			return "Hello, " + in.Name, nil
//		})
//	err := s.Run(ctx, "")
//
// Add everything to a [Server] before it serves. After that it is safe for
// concurrent use, and handlers run concurrently.
package tool

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// A Server is a set of tools, resources and prompts.
type Server struct {
	// Version is reported to clients.
	Version string
	// Authenticate, if not nil, makes HTTP clients give a bearer token, and says
	// whose it is. Handlers learn that from [Caller]. An error refuses the request.
	Authenticate func(ctx context.Context, token string) (Identity, error)
	// Public lets [Server.Run] listen beyond loopback without Authenticate, so
	// that whoever reaches the address can call every tool.
	Public bool

	name, instructions string
	tools              []*entry
	byName             map[string]*entry
	resources          []*resource
	prompts            []*prompt
	closers            []func() error
}

// NewServer returns an empty server. The instructions tell a model what the
// server is for, and are all that some hosts show it at first.
func NewServer(name, instructions string) *Server {
	return &Server{Version: "1.0.0", name: name, instructions: instructions, byName: map[string]*entry{}}
}

// Instructions returns the text given to [NewServer].
func (s *Server) Instructions() string { return s.instructions }

// OnClose registers f to run when the server closes.
func (s *Server) OnClose(f func() error) { s.closers = append(s.closers, f) }

// Close releases what was registered with [Server.OnClose].
func (s *Server) Close() error {
	var errs []error
	for _, f := range s.closers {
		errs = append(errs, f())
	}
	return errors.Join(errs...)
}

// A Request is one MCP request, for [Server.Handle].
type Request struct {
	Method    string         // such as "tools/call" or "resources/list"
	Name      string         // the tool or prompt, or the resource's URI
	Arguments jsontext.Value // a JSON object, or nil

	// Checked says that the caller has validated Arguments against the tool's schema.
	Checked bool
	// Allowed is the class that the caller authorised this call as; see [Allowed].
	Allowed Class
	// Withholds, if not nil, is the answer to [Withheld].
	Withholds func(argument string, spellings []string) bool
	// Caller is who is asking.
	Caller Identity
	// Session holds the state of the caller's connection. If it is nil, state lasts for this call.
	Session *Session
	// Progress, if not nil, receives what the handler reports with [Progress].
	Progress func(done, total float64, message string)
	// PageChars and PageBytes bound one result of a [Spec.SelfPaged] tool; 0 is no bound.
	PageChars, PageBytes int
	// State and Responses continue a call whose result was input_required.
	State     string
	Responses jsontext.Value
}

// ErrNotFound is wrapped by the error for an unknown tool, prompt or resource.
// A resource's handler may wrap it too.
var ErrNotFound = errors.New("not found")

// A Response is an MCP result, in parts that a gateway can pass on without reading them.
type Response rawjson.Object

// JSON returns the encoded result.
func (r Response) JSON() jsontext.Value { return rawjson.Object(r).Value() }

// Handle answers a request without any transport.
// A tool's failure, a panic included, is a result with isError set.
func (s *Server) Handle(ctx context.Context, req *Request) (Response, error) {
	state := &callState{Request: req}
	defer state.scratch.Close()
	result, err := s.dispatch(context.WithValue(ctx, callKey{}, state), req)
	return Response(result), err
}

func (s *Server) dispatch(ctx context.Context, req *Request) (rawjson.Object, error) {
	switch req.Method {
	case "tools/call":
		return s.callTool(ctx, req)
	case "resources/read":
		return s.readResource(ctx, req.Name)
	case "prompts/get":
		return s.getPrompt(ctx, req)
	case "tools/list":
		return list("tools", s.tools, func(e *entry) rawjson.Value { return e.definition }), nil
	case "prompts/list":
		return list("prompts", s.prompts, (*prompt).definition), nil
	case "resources/list":
		return list("resources", s.resourcesOf(false), (*resource).definition), nil
	case "resources/templates/list":
		return list("resourceTemplates", s.resourcesOf(true), (*resource).definition), nil
	}
	return nil, fmt.Errorf("method %q %w", req.Method, ErrNotFound)
}

func list[T any](key string, items []T, define func(T) rawjson.Value) rawjson.Object {
	values := make([]rawjson.Value, len(items))
	for i, item := range items {
		values[i] = define(item)
	}
	return rawjson.Object{}.With(key, rawjson.Array(values...))
}

// guarded runs a handler, and turns its panic into an error.
func guarded[T any](name string, f func() (T, error)) (result T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("handler panicked", "name", name, "panic", cause, "stack", string(debug.Stack()))
			err = &Error{
				What: name + " crashed",
				Why:  fmt.Sprintf("it panicked (%v)", cause),
				Next: "This is a fault in the server, whose log has the stack. Other calls still work.",
			}
		}
	}()
	return f()
}
