package tool_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/patchbay/patchbay/tool"
	"github.com/patchbay/patchbay/tool/tooltest"
)

type line struct {
	Item  string `json:"item"`
	Count int    `json:"count" default:"1"`
}

type order struct {
	ID    int64  `json:"id" jsonschema:"the order" min:"1"`
	Speed string `json:"speed" enum:"slow, fast" default:"slow"`
	Lines []line `json:"lines,omitempty" max:"2"`
}

type counter struct{ atomic.Int32 }

type name struct {
	Name string `json:"name"`
}

// sample has one of everything. The tests of Run serve it too.
func sample() *tool.Server {
	s := tool.NewServer("sample", "For tests.")
	add := func(name string, fn func(context.Context) (any, error)) {
		tool.Add(s, tool.Spec{Name: name}, func(ctx context.Context, _ struct{}) (any, error) { return fn(ctx) })
	}
	tool.Add(s, tool.Spec{Name: "echo", Description: "Echo.", ReadOnly: true}, func(_ context.Context, in order) (order, error) { return in, nil })
	add("count", func(ctx context.Context) (any, error) { return tool.State[counter](ctx).Add(1), nil })
	add("who", func(ctx context.Context) (any, error) { return tool.Caller(ctx).User, nil })
	add("panic", func(context.Context) (any, error) { panic("boom") })
	add("fail", func(context.Context) (any, error) {
		return nil, &tool.Error{What: "It failed", Why: "it must", Next: "Give up."}
	})
	add("picture", func(context.Context) (any, error) { return tool.Reply(tool.Image([]byte{1, 2}, "image/png")), nil })
	add("work", func(ctx context.Context) (any, error) {
		tool.Progress(ctx, 1, 2, "half")
		return "done", nil
	})
	add("ask", func(ctx context.Context) (any, error) {
		who, err := tool.Ask[name](ctx, "Name?")
		if err != nil {
			return nil, err
		}
		_, err = tool.Ask[struct{}](ctx, "Greet "+who.Name+"?")
		return "Hello, " + who.Name, err
	})
	tool.AddResource(s, tool.Resource{URI: "note://{id}", Name: "note", MIMEType: "text/plain"}, func(_ context.Context, uri string) (tool.Content, error) {
		if uri == "note://gone" {
			return tool.Content{}, tool.ErrNotFound
		}
		return tool.Text("text of " + uri), nil
	})
	tool.AddPrompt(s, tool.Prompt{Name: "chase"}, func(_ context.Context, in order) (string, error) {
		return fmt.Sprintf("Chase %d, %s.", in.ID, in.Speed), nil
	})
	return s
}

func TestDefinitionComesFromTheType(t *testing.T) {
	const want = `{"name":"echo","description":"Echo.","inputSchema":{"type":"object","properties":{` +
		`"id":{"type":"integer","description":"the order","minimum":1},` +
		`"speed":{"type":"string","default":"slow","enum":["slow","fast"]},` +
		`"lines":{"type":"array","items":{"type":"object","properties":{"item":{"type":"string"},"count":{"type":"integer","default":1}},` +
		`"required":["item"],"additionalProperties":false},"maxItems":2}},"required":["id"],"additionalProperties":false},` +
		`"annotations":{"readOnlyHint":true,"openWorldHint":false}}`
	if got := string(tooltest.New(t, sample()).Tools()); !strings.Contains(got, want) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestCall(t *testing.T) {
	c := tooltest.New(t, sample())
	for _, tc := range []struct{ tool, args, want string }{
		{"echo", `{"id":9007199254740993}`, `{"id":9007199254740993,"speed":"slow"}`},
		{"echo", `{"id":"7","speed":null}`, `{"id":7,"speed":"slow"}`},
		{"echo", `{"id":7.0}`, `{"id":7,"speed":"slow"}`},
		{"echo", `{"id":1,"lines":[{"item":"a"},{"item":"b","count":0}]}`, `{"id":1,"speed":"slow","lines":[{"item":"a","count":1},{"item":"b","count":0}]}`},
		{"echo", `{}`, `Error: echo was not called: required argument "id" is missing. A valid call has arguments like {"id":1}`},
		{"echo", `{"id":1,"sped":"fast"}`, `Error: echo was not called: unknown argument "sped" (did you mean "speed"?)`},
		{"echo", `{"id":0}`, `Error: echo was not called: argument "id" is not allowed`},
		{"echo", `{"id":99999999999999999999}`, `Error: Argument "id" cannot be read`},
		{"fail", `{}`, `Error: It failed: it must. Give up.`},
		{"panic", `{}`, `Error: panic crashed: it panicked (boom).`},
	} {
		got := c.Call(tc.tool, tc.args)
		if !strings.HasPrefix(got.Text, tc.want) || got.IsError != strings.HasPrefix(tc.want, "Error") {
			t.Errorf("%s %s:\ngot  %+v\nwant %s", tc.tool, tc.args, got.Text, tc.want)
		}
		if !got.IsError && string(got.Structured) != got.Text {
			t.Errorf("%s: structured content %s differs from the text", tc.args, got.Structured)
		}
	}
}

func TestContentOtherThanText(t *testing.T) {
	c := tooltest.New(t, sample())
	if got := c.Call("picture", nil).Binary; len(got) != 1 || string(got[0].Data) != "\x01\x02" || got[0].MIMEType != "image/png" {
		t.Errorf("image: %v", got)
	}
	if got := c.Call("work", nil).Progress; !slices.Equal(got, []tooltest.Progress{{Done: 1, Total: 2, Message: "half"}}) {
		t.Errorf("progress: %v", got)
	}
	if got := c.Read("note://7"); got.Text != "text of note://7" || got.MIMEType != "text/plain" {
		t.Errorf("resource: %v", got)
	}
	if got := c.Prompt("chase", map[string]string{"id": "7"}); got != "Chase 7, slow." {
		t.Errorf("prompt: %s", got)
	}
}

func TestUnknownNames(t *testing.T) {
	for _, method := range []string{"tools/call", "prompts/get", "resources/read", "no/such"} {
		if _, err := sample().Handle(t.Context(), &tool.Request{Method: method, Name: "ecko"}); !errors.Is(err, tool.ErrNotFound) {
			t.Errorf("%s: %v", method, err)
		}
	}
}

func TestAsk(t *testing.T) {
	c := tooltest.New(t, sample())
	var asked []string
	c.Answer = func(message string) (any, bool) {
		if asked = append(asked, message); message == "Name?" {
			return name{"Ada"}, true
		}
		return nil, true
	}
	if got := c.Call("ask", nil); got.Text != "Hello, Ada" || !slices.Equal(asked, []string{"Name?", "Greet Ada?"}) {
		t.Errorf("got %q after %q", got.Text, asked)
	}
	c.Answer = tooltest.Decline
	if got := c.Call("ask", nil); !got.IsError || !strings.Contains(got.Text, "declined") {
		t.Errorf("declined: %+v", got)
	}
	c.Answer = tooltest.Accept
	if got := c.Call("ask", nil); !got.IsError || !strings.Contains(got.Text, `"name" is missing`) {
		t.Errorf("empty form: %+v", got)
	}
}

func TestPreviewLowersTheClass(t *testing.T) {
	s := tool.NewServer("s", "")
	tool.Add(s, tool.Spec{Name: "put", Destructive: true}, func(ctx context.Context, _ name) (bool, error) {
		return tool.Allowed(ctx, tool.Destructive), nil
	}).Preview(func(context.Context, name) tool.Effect { return tool.Effect{Class: tool.Write} })
	args := jsontext.Value(`{"name":"a"}`)
	class := s.Preview(t.Context(), "put", args).Class
	got, err := s.Handle(t.Context(), &tool.Request{Method: "tools/call", Name: "put", Arguments: args, Allowed: class})
	if class != tool.Write || err != nil || !strings.Contains(string(got.JSON()), `"text":"false"`) {
		t.Errorf("class %v, result %s, %v", class, got.JSON(), err)
	}
}

func TestAddRefusesMistakes(t *testing.T) {
	type badDefault struct {
		N int `json:"n" default:"many"`
	}
	for want, add := range map[string]func(*tool.Server){
		"added twice":         adder[struct{}]("echo"),
		"must be a struct":    adder[string]("x"),
		"not of type integer": adder[badDefault]("x"),
	} {
		t.Run(want, func(t *testing.T) {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("panic: %s", got)
				}
			}()
			add(sample())
		})
	}
}

func adder[In any](name string) func(*tool.Server) {
	return func(s *tool.Server) {
		tool.Add(s, tool.Spec{Name: name}, func(context.Context, In) (string, error) { return "", nil })
	}
}

func BenchmarkCall(b *testing.B) {
	type args struct {
		Path  string `json:"path"`
		Limit int    `json:"limit" default:"20" min:"1"`
		Mode  string `json:"mode,omitempty" enum:"head,tail"`
	}
	s := tool.NewServer("bench", "")
	tool.Add(s, tool.Spec{Name: "echo"}, func(_ context.Context, in args) (string, error) { return in.Path, nil })
	req := &tool.Request{Method: "tools/call", Name: "echo", Arguments: []byte(`{"path":"docs/guide.md","mode":"head"}`)}
	for b.Loop() {
		if _, err := s.Handle(b.Context(), req); err != nil {
			b.Fatal(err)
		}
	}
}
