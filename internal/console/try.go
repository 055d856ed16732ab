package console

import (
	"net/http"
	"slices"
	"sync"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/wire"
)

const (
	searchResults = 30
	// capabilities are the questions that the page can put to a person.
	capabilities = `{"elicitation":{"form":{},"url":{}},"sampling":{}}`
)

// An offer is a tool, prompt, resource or template, as the visitor knows it.
type offer struct {
	Server     string         `json:"server"`
	Class      string         `json:"class,omitzero"`
	Definition rawjson.Object `json:"definition"`
}

type offers struct {
	Tools     []offer `json:"tools"`
	Prompts   []offer `json:"prompts"`
	Resources []offer `json:"resources"`
}

func (c *Console) listCatalog(v *visit) (offers, error) {
	known := c.gateway.Catalog(v.Context(), v.caller)
	own := slices.DeleteFunc(slices.Clone(known.Tools), func(t *call.Target) bool { return slices.Contains(known.Served, t) })
	return offers{offersOf(known.Served, own), offersOf(known.Prompts), offersOf(known.Resources, known.Templates)}, nil
}

func offersOf(lists ...[]*call.Target) (all []offer) {
	for _, t := range slices.Concat(lists...) {
		o := offer{Server: t.Server.Name, Definition: t.Definition}
		if t.Definition.Has("inputSchema") {
			o.Class = t.Class.String()
		}
		all = append(all, o)
	}
	return all
}

// search returns the names of the tools that fit a request, best first.
func (c *Console) search(v *visit) (names []string, _ error) {
	for _, t := range c.gateway.Rank(v.Context(), v.caller, v.URL.Query().Get("q"), searchResults) {
		names = append(names, t.Name)
	}
	return names, nil
}

// relay takes one JSON-RPC request along the call path. It answers with a message
// on each line: progress and logs as they come, and then the response. The page
// answers a question by sending the request again, and cancels by hanging up.
func (c *Console) relay(w http.ResponseWriter, v *visit) error {
	body, err := readBody(v.Request)
	if err != nil {
		return err
	}
	m, err := wire.Parse(body)
	if err != nil || !slices.Contains([]string{wire.CallTool, wire.GetPrompt, wire.ReadResource}, m.Method) {
		return refuse(http.StatusBadRequest, "The body must be a JSON-RPC request for %s, %s or %s.", wire.CallTool, wire.GetPrompt, wire.ReadResource)
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	out := &messageStream{w: w}
	result, err := c.gateway.Handle(v.Context(), &call.Request{
		Method: m.Method, Name: m.Params.Text(wire.NameKey(m.Method)), Args: m.Params.Get("arguments"), Meta: m.Params.Object("_meta"),
		Caller: v.caller, Capabilities: rawjson.AsObject(rawjson.Value(capabilities)), Notify: out.send, LogLevel: "debug",
		Reply: call.Reply{State: m.Params.Get("requestState"), Answers: m.Params.Get("inputResponses")},
	})
	if kind := call.KindOf(err); kind != 0 { // only its message is masked, and not a server's error that it wraps
		err = &wire.Error{Code: wire.CodeInternal, Message: err.Error(), Data: rawjson.Object{}.WithText("outcome", kind.String()).Value()}
	}
	out.send(wire.Response(m.ID, result, err))
	return nil
}

// A messageStream sends messages until the response, after which its writer is no longer valid.
type messageStream struct {
	mu sync.Mutex
	w  http.ResponseWriter
}

func (s *messageStream) send(m *wire.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.w == nil {
		return
	}
	_, _ = s.w.Write(append(m.Append(nil), '\n'))
	_ = http.NewResponseController(s.w).Flush()
	if m.Method == "" {
		s.w = nil
	}
}
