// Package tooltest calls a [tool.Server] in memory, as a host would:
//
//	c := tooltest.New(t, server)
//	if got := c.Call("greet", `{"name":"Ada"}`); got.Text != "Hello, Ada" {
//		t.Errorf("greet said %q", got.Text)
//	}
//
// Arguments and answers are JSON in a string, or any value that encodes as an object.
package tooltest

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/tool"
)

// A Client is one session with a server. What would be a protocol error, such as
// an unknown tool, ends the test; a tool's own failure is a [Result].
type Client struct {
	// Caller is whom the server sees.
	Caller tool.Identity
	// Answer plays the user for [tool.Ask]: it fills in the form, or declines.
	// If it is nil, a question ends the test.
	Answer func(message string) (form any, accept bool)

	tb      testing.TB
	server  *tool.Server
	session tool.Session
}

// New starts a session, which ends with the test.
func New(tb testing.TB, server *tool.Server) *Client {
	c := &Client{tb: tb, server: server}
	tb.Cleanup(func() {
		if err := c.session.Close(); err != nil {
			tb.Errorf("closing the session: %v", err)
		}
	})
	return c
}

// Accept is a [Client.Answer] that says yes to a plain question.
func Accept(string) (form any, accept bool) { return nil, true }

// Decline is a [Client.Answer] that says no.
func Decline(string) (form any, accept bool) { return nil, false }

// A Result is what came of a call.
type Result struct {
	Text       string         // all text content, joined by line breaks
	Binary     []tool.Content // images and audio
	Structured jsontext.Value
	IsError    bool
	Progress   []Progress
}

// Progress is one report from [tool.Progress].
type Progress struct {
	Done, Total float64
	Message     string
}

// Call calls a tool, and answers its questions until it has a result.
func (c *Client) Call(name string, args any) Result {
	c.tb.Helper()
	var (
		mu       sync.Mutex
		progress []Progress
	)
	req := &tool.Request{Method: "tools/call", Name: name, Arguments: c.encode(args)}
	req.Progress = func(done, total float64, message string) {
		mu.Lock()
		defer mu.Unlock()
		progress = append(progress, Progress{done, total, message})
	}
	reply := c.handle(req)
	for reply.Has("inputRequests") {
		req.State, req.Responses = reply.Text("requestState"), c.answer(reply.Object("inputRequests"))
		reply = c.handle(req)
	}
	mu.Lock()
	defer mu.Unlock()
	result := Result{Structured: reply.Get("structuredContent"), IsError: reply.Bool("isError"), Progress: slices.Clone(progress)}
	var texts []string
	for _, block := range rawjson.AsArray(reply.Get("content")) {
		if content := c.content(block, "data"); content.Data != nil {
			result.Binary = append(result.Binary, content)
		} else {
			texts = append(texts, content.Text)
		}
	}
	result.Text = strings.Join(texts, "\n")
	return result
}

// Tools returns the tools/list result, which `patchbay lint` and `patchbay eval` can read from a file.
func (c *Client) Tools() jsontext.Value {
	c.tb.Helper()
	return c.handle(&tool.Request{Method: "tools/list"}).Value()
}

// Read returns the content of a resource.
func (c *Client) Read(uri string) tool.Content {
	c.tb.Helper()
	reply := c.handle(&tool.Request{Method: "resources/read", Name: uri})
	return c.content(rawjson.AsArray(reply.Get("contents"))[0], "blob")
}

// Prompt returns the message of a prompt.
func (c *Client) Prompt(name string, args any) string {
	c.tb.Helper()
	reply := c.handle(&tool.Request{Method: "prompts/get", Name: name, Arguments: c.encode(args)})
	return rawjson.AsObject(rawjson.AsArray(reply.Get("messages"))[0]).Object("content").Text("text")
}

func (c *Client) handle(req *tool.Request) rawjson.Object {
	c.tb.Helper()
	req.Caller, req.Session = c.Caller, &c.session
	reply, err := c.server.Handle(c.tb.Context(), req)
	if err != nil {
		c.tb.Fatalf("%s: %v", req.Method, err)
	}
	return rawjson.Object(reply)
}

func (c *Client) answer(questions rawjson.Object) jsontext.Value {
	c.tb.Helper()
	var answers rawjson.Object
	for _, q := range questions {
		message := rawjson.AsObject(q.Value).Object("params").Text("message")
		if c.Answer == nil {
			c.tb.Fatalf("the tool asks %q. Set the client's Answer.", message)
		}
		answer := rawjson.Object{}.WithText("action", "decline")
		if form, accept := c.Answer(message); accept {
			answer = answer.WithText("action", "accept").With("content", c.encode(form))
		}
		answers = answers.With(q.Name, answer.Value())
	}
	return answers.Value()
}

func (c *Client) encode(v any) jsontext.Value {
	c.tb.Helper()
	if text, ok := v.(string); ok {
		return jsontext.Value(text)
	}
	data, err := json.Marshal(v)
	if err != nil {
		c.tb.Fatalf("encoding %T: %v", v, err)
	}
	return data
}

// content reads a block whose binary data, if it has any, is under dataKey.
func (c *Client) content(block jsontext.Value, dataKey string) tool.Content {
	c.tb.Helper()
	o := rawjson.AsObject(block)
	content := tool.Content{Text: o.Text("text"), MIMEType: o.Text("mimeType")}
	if o.Has(dataKey) {
		if err := json.Unmarshal(o.Get(dataKey), &content.Data); err != nil {
			c.tb.Fatalf("decoding content: %v", err)
		}
	}
	return content
}
