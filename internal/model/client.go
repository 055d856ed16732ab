package model

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/patchbay/patchbay/internal/dialect"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
)

const (
	defaultRetries = 3
	restartDelay   = 200 * time.Millisecond
	maxListBytes   = 16 << 20
)

// An api is one wire format.
type api interface {
	path() string
	// tool encodes one tool.
	tool(name, description string, schema rawjson.Value) rawjson.Value
	// body encodes a request. Its messages have a Native only if it can be sent.
	body(e Endpoint, req Request, tools []rawjson.Value) rawjson.Object
	// reader returns what assembles one streamed reply.
	reader(emit func(Delta)) reader
}

type reader interface {
	// event takes the data of the next event.
	event(data []byte) error
	// reply returns nil until the event that ends the reply has come.
	reply() *Reply
}

// A Client calls one model. It is safe for concurrent use.
type Client struct {
	Endpoint Endpoint
	// Retries is how often a request is sent again after a passing fault.
	Retries int

	api api

	mu      sync.Mutex
	offered map[string]offer // by the tool's own name
	blind   bool             // the model has refused images
	stale   map[*Native]bool // replies whose reasoning the provider has refused
}

// An offer is a tool and its form for the provider.
type offer struct {
	original Tool
	dialect.Tool
	encoded rawjson.Value
}

// New returns a client of an endpoint that has passed [Endpoint.Check]. It does no I/O.
func New(e Endpoint) *Client {
	c := &Client{Endpoint: e, Retries: defaultRetries, offered: map[string]offer{}, stale: map[*Native]bool{}}
	switch e.API {
	case OpenAIResponses:
		c.api = responsesAPI{}
	case Anthropic:
		c.api = messagesAPI{}
	default:
		c.api = chatAPI{}
	}
	return c
}

// Respond returns the model's next message, and passes its parts to emit, which
// may be nil, as they arrive. Unless ctx ends, a failure is an [*Error].
func (c *Client) Respond(ctx context.Context, req Request, emit func(Delta)) (*Reply, error) {
	if emit == nil {
		emit = func(Delta) {}
	}
	for restarts := 0; ; {
		body, offers := c.encode(req)
		reply, err := c.stream(ctx, body, emit)
		fault, isFault := errors.AsType[*Error](err)
		switch {
		case err == nil:
			c.finish(reply, offers)
			return reply, nil
		case !isFault:
			return nil, err
		case fault.Kind == NoImages && c.dropImages(req):
			emit(Delta{Retry: c.Endpoint.Name + " takes no images, so they are left out"})
		case fault.Kind == StaleReasoning && c.dropReasoning(req):
			emit(Delta{Retry: "the provider no longer accepts the model's earlier reasoning, so it is left out"})
		case fault.midStream && fault.passing() && restarts < c.Retries:
			emit(Delta{Retry: fault.happened()})
			select {
			case <-time.After(restartDelay << restarts):
				restarts++
			case <-ctx.Done():
				return nil, context.Cause(ctx)
			}
		default:
			if fault.Kind == UnknownModel {
				fault.Available, _ = c.models(ctx) // the fault stands without them
			}
			return nil, fault
		}
	}
}

// models returns the sorted names of the models that the endpoint serves.
func (c *Client) models(ctx context.Context) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	resp, err := c.send(ctx, exchange{path: "models"})
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxListBytes))
	if err != nil {
		return nil, err
	}
	var names []string
	for _, m := range rawjson.AsArray(rawjson.AsObject(data).Get("data")) {
		names = append(names, rawjson.AsObject(m).Text("id"))
	}
	slices.Sort(names)
	return names, nil
}

func (c *Client) author() string { return c.Endpoint.API + " " + c.Endpoint.String() }

// encode returns the request's body, and its tools by the names that the model sees.
func (c *Client) encode(req Request) ([]byte, map[string]offer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	rules := c.Endpoint.Dialect()
	offers, tools := make(map[string]offer, len(req.Tools)), make([]rawjson.Value, len(req.Tools))
	for i, t := range req.Tools {
		o, ok := c.offered[t.Name]
		if !ok || o.original.Description != t.Description || !bytes.Equal(o.original.Schema, t.Schema) {
			o = offer{original: t, Tool: rules.Rewrite(t.Name, t.Schema)}
			o.encoded = c.api.tool(o.Name, t.Description, o.Schema)
			c.offered[t.Name] = o
		}
		offers[o.Name], tools[i] = o, o.encoded
	}

	author := c.author()
	req.Messages = slices.Clone(req.Messages)
	for i := range req.Messages {
		m := &req.Messages[i]
		if m.Native != nil && (m.Native.Author != author || c.stale[m.Native]) {
			m.Native = nil
		}
		if m.Native == nil {
			m.Calls = slices.Clone(m.Calls)
			for j, call := range m.Calls {
				m.Calls[j].Name = rules.ToolName(call.Name)
			}
		}
		if c.blind && len(m.Images) > 0 {
			m.Text += fmt.Sprintf("\n[%s left out: this model takes no images]", text.Count(len(m.Images), "image"))
			m.Images = nil
		}
	}
	// No API takes an empty message, which is what a reply cut off while thinking leaves.
	req.Messages = slices.DeleteFunc(req.Messages, func(m Message) bool {
		return m.Role == FromModel && blank(m.Text) && len(m.Calls) == 0
	})
	return c.api.body(c.Endpoint, req, tools).Value(), offers
}

// finish puts a reply's calls into their tools' own terms.
func (c *Client) finish(reply *Reply, offers map[string]offer) {
	reply.Role, reply.Native.Author = FromModel, c.author()
	for i := range reply.Calls {
		call := &reply.Calls[i]
		args := rawjson.Value(call.Arguments)
		call.Cut = reply.Stop != Finished && i == len(reply.Calls)-1 && rawjson.AsObject(args) == nil
		if blank(call.Arguments) && !call.Cut {
			args = rawjson.Value("{}")
		}
		if o, ok := offers[call.Name]; ok {
			call.Name, args = o.original.Name, o.Restore(args)
		}
		call.Arguments = string(args)
	}
}

// dropImages stops images from being sent, and reports whether that changes req.
func (c *Client) dropImages(req Request) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.blind {
		return false
	}
	c.blind = slices.ContainsFunc(req.Messages, func(m Message) bool { return len(m.Images) > 0 })
	return c.blind
}

// dropReasoning stops the reasoning in req from being sent, and reports whether
// there was any. Anthropic binds reasoning to all that came before it, so a new
// tool or a shrunken result voids it.
func (c *Client) dropReasoning(req Request) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	before := len(c.stale)
	for _, m := range req.Messages {
		if m.Native != nil {
			c.stale[m.Native] = true
		}
	}
	return len(c.stale) > before
}
