package tool

import (
	"context"
	stdjson "encoding/json" // the SDK's types are written for it
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// A bridge makes the official SDK a transport for [Server.Handle]. The SDK
// speaks each revision, and turns [Ask] into a request for older clients.
type bridge struct {
	server   *Server
	sdk      *mcp.Server
	running  context.Context // its end cancels every call
	sessions sessions
}

func newBridge(ctx context.Context, s *Server) *bridge {
	b := &bridge{server: s, running: ctx}
	b.sdk = mcp.NewServer(&mcp.Implementation{Name: s.name, Version: s.Version}, &mcp.ServerOptions{
		Instructions: s.instructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
		SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) {
			if s.Authenticate != nil {
				c.CacheScope = "private"
			}
		},
	})
	for _, e := range s.tools {
		def := declared[mcp.Tool](e.definition)
		def.InputSchema = stdjson.RawMessage(e.input) // in the order of its fields
		b.sdk.AddTool(def, b.callTool)
	}
	for _, p := range s.prompts {
		b.sdk.AddPrompt(declared[mcp.Prompt](p.definition()), b.getPrompt)
	}
	for _, r := range s.resources {
		if r.template != nil {
			b.sdk.AddResourceTemplate(declared[mcp.ResourceTemplate](r.definition()), b.readResource)
		} else {
			b.sdk.AddResource(declared[mcp.Resource](r.definition()), b.readResource)
		}
	}
	return b
}

// declared reads one of this package's own definitions as the SDK's type.
func declared[T any](definition rawjson.Value) *T {
	def := new(T)
	if err := stdjson.Unmarshal(definition, def); err != nil {
		panic(err)
	}
	return def
}

func (b *bridge) callTool(ctx context.Context, from *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	p := from.Params
	req := &Request{Method: "tools/call", Name: p.Name, Arguments: rawjson.Value(p.Arguments), State: p.RequestState}
	if len(p.InputResponses) > 0 {
		req.Responses = rawjson.Of(p.InputResponses)
	}
	if token := p.GetProgressToken(); token != nil {
		req.Progress = func(done, total float64, message string) {
			// A client that has gone is noticed when the result is sent.
			_ = from.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: done, Total: total, Message: message})
		}
	}
	result := new(mcp.CallToolResult)
	if err := b.relay(ctx, from, req, result); err != nil {
		return nil, err
	}
	if can := from.ClientCapabilities(); result.NeedsInput() && (can == nil || can.Elicitation == nil) {
		return declared[mcp.CallToolResult](failure(&Error{
			What: p.Name + " stopped",
			Why:  "it has a question for the user, and this client cannot ask one",
			Next: "Use a client that supports elicitation.",
		}).encode().Value()), nil
	}
	return result, nil
}

func (b *bridge) getPrompt(ctx context.Context, from *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	result := new(mcp.GetPromptResult)
	req := &Request{Method: "prompts/get", Name: from.Params.Name, Arguments: rawjson.Of(from.Params.Arguments)}
	if err := b.relay(ctx, from, req, result); err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
	}
	return result, nil
}

func (b *bridge) readResource(ctx context.Context, from *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	result := new(mcp.ReadResourceResult)
	err := b.relay(ctx, from, &Request{Method: "resources/read", Name: from.Params.URI}, result)
	if errors.Is(err, ErrNotFound) {
		return nil, mcp.ResourceNotFoundError(from.Params.URI)
	} else if err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}
	}
	return result, nil
}

func (b *bridge) relay(ctx context.Context, from mcp.Request, req *Request, result mcp.Result) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(b.running, cancel)()

	req.Caller = identify(ctx, from)
	if ctx.Value(statelessKey{}) == nil {
		req.Session = b.sessions.ofConnection(from.GetSession().(*mcp.ServerSession))
	} else if req.Caller.User != "" {
		req.Session = b.sessions.ofUser(req.Caller.User)
	}
	response, err := b.server.Handle(ctx, req)
	if err != nil {
		return err
	}
	return stdjson.Unmarshal(response.JSON(), result)
}

// close ends every session, once its calls have returned.
func (b *bridge) close() error {
	for connection := range b.sdk.Sessions() {
		_ = connection.Close() // it may well be broken already
	}
	return b.sessions.close()
}
