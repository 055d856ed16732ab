package serve

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/patchbay/patchbay/internal/auth"
	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/wire"
)

// HTTP serves /mcp, /mcp/NAME and the paths for operations until ctx is done, and
// then lets calls in flight end. It closes listener.
func (s *Server) HTTP(ctx context.Context, listener net.Listener, gate *auth.Gate) error {
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	listening, stopListening := context.WithCancel(ctx)
	defer stopListening()
	door := &httpDoor{server: s, gate: gate, sessions: sessions{server: s, ctx: serving, listening: listening, byID: map[string]*session{}}}
	door.metrics.servers = map[string]*serverMetrics{}
	s.Gateway.Observe(door.metrics.observe)
	server := &http.Server{
		Handler: door, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ConnState:   door.countConnection,
		BaseContext: func(net.Listener) context.Context { return serving },
	}
	var background sync.WaitGroup
	background.Go(func() {
		door.sessions.expire()
		grace, cancel := context.WithTimeout(serving, lastCalls)
		defer cancel()
		if server.Shutdown(grace) != nil {
			_ = server.Close()
		}
	})
	err := server.Serve(listener)
	stopListening()
	background.Wait()
	door.streams.Wait()
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

type httpDoor struct {
	server   *Server
	gate     *auth.Gate
	sessions sessions
	metrics  metrics
	// unready is what the last probe found.
	unready atomic.Bool
	// connections counts those that net/http holds, and streams the goroutines of the others.
	connections atomic.Int64
	streams     sync.WaitGroup
}

func (d *httpDoor) countConnection(_ net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		d.connections.Add(1)
	case http.StateHijacked, http.StateClosed:
		d.connections.Add(-1)
	default:
	}
}

func (d *httpDoor) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.ProtoMajor == 1 && d.connections.Load()-d.server.calls.Load() > maxIdleConnections {
		w.Header().Set("Connection", "close")
	}
	if d.operate(w, r) {
		return
	}
	who, refusal := d.gate.Check(r)
	if refusal != nil {
		d.metrics.answered(refusal.Status)
		refusal.Write(w)
		return
	}
	x := &exchange{door: d, w: w, r: r, caller: d.server.Terms}
	defer x.finish()
	x.caller.Door, x.caller.Identity = "http", who
	rest, found := strings.CutPrefix(strings.TrimSuffix(r.URL.Path, "/")+"/", "/mcp/")
	if x.caller.Server = strings.TrimSuffix(rest, "/"); found && x.caller.Server != "" {
		found = d.server.Gateway.Offers(&x.caller)
	}
	switch {
	case !found:
		x.refuse(http.StatusNotFound, nil, invalid("There is nothing at this path. Use /mcp for all servers, or /mcp/NAME for the enabled server NAME."))
	case r.Method == http.MethodPost:
		x.post()
	case r.Method == http.MethodGet && r.Header.Get(wire.HeaderSession) != "":
		x.stream()
	case r.Method == http.MethodDelete && r.Header.Get(wire.HeaderSession) != "":
		if x.joinSession(nil) {
			d.sessions.remove(x.session)
			w.WriteHeader(http.StatusNoContent)
		}
	default:
		w.Header().Set("Allow", http.MethodPost)
		x.refuse(http.StatusMethodNotAllowed, nil, invalid("This is an MCP endpoint on Streamable HTTP. Give its URL to an MCP client, which will POST to it."))
	}
}

func invalid(message string) error { return wire.Errorf(wire.CodeInvalidRequest, "%s", message) }

func (x *exchange) post() {
	if kind, _, _ := strings.Cut(x.r.Header.Get("Content-Type"), ";"); !strings.EqualFold(strings.TrimSpace(kind), "application/json") {
		x.refuse(http.StatusUnsupportedMediaType, nil, invalid("The body must be JSON. Send the header Content-Type: application/json."))
		return
	}
	body, err := wire.ReadBody(x.r.Body, x.r.ContentLength)
	if errors.Is(err, wire.ErrTooLarge) {
		x.refuse(http.StatusRequestEntityTooLarge, nil, tooLarge())
		return
	} else if err != nil {
		x.refuse(http.StatusBadRequest, nil, invalid("The body ended early. Send the request again."))
		return
	}
	if items, batch := wire.Split(body); batch {
		if x.joinSession(nil) {
			requests, faults := acceptBatch(items, func(m *wire.Message) *request { return x.accept(x.session.ctx, m) })
			x.respondBatch(append(faults, runAll(requests)...))
		}
		return
	}
	m, err := wire.Parse(body)
	switch {
	case err != nil:
		x.refuse(http.StatusBadRequest, m.ID, err)
	case x.r.Header.Get(wire.HeaderVersion) == wire.Stateless && m.Method != wire.Initialize, isStateless(m, m.Params.Object("_meta")):
		x.postStateless(m)
	case m.Method == wire.Initialize && m.IsRequest():
		if x.openSession(m.ID) {
			x.postInSession(m)
		}
	case x.joinSession(m.ID):
		x.postInSession(m)
	}
}

// accept is [peer.accept] for the exchange's session. The request takes the trace context of the headers.
func (x *exchange) accept(ctx context.Context, m *wire.Message) *request {
	r := x.session.accept(ctx, m, x.send)
	if r != nil {
		r.meta = wire.WithTrace(r.meta, x.r.Header)
	}
	return r
}

// postInSession goes on if the client hangs up, which in these revisions is no cancellation.
func (x *exchange) postInSession(m *wire.Message) {
	r := x.accept(x.session.ctx, m)
	if r == nil {
		x.w.WriteHeader(http.StatusAccepted)
		return
	}
	if m.Method == wire.Initialize && r.fault != nil {
		x.w.Header().Del(wire.HeaderSession)
		x.door.sessions.remove(x.session)
	}
	x.respond(r.run(), false)
}

func (x *exchange) postStateless(m *wire.Message) {
	if !m.IsRequest() {
		x.w.WriteHeader(http.StatusAccepted)
		return
	}
	var err error
	if x.session, err = x.door.sessions.ofUser(x.caller); err != nil {
		x.respond(wire.Response(m.ID, nil, err), true)
		return
	}
	r := x.accept(x.r.Context(), m)
	if m.Method == wire.Listen {
		x.dismiss = func() { r.cancel(nil) }
	}
	switch header := x.r.Header.Get(wire.HeaderVersion); {
	case !r.stateless:
		r.fault = missingMeta()
	case r.revision != "" && header != r.revision:
		r.fault = wire.Errorf(wire.CodeHeaderMismatch, "The %s header is missing or differs from the revision in _meta. Send the same value in both.", wire.HeaderVersion)
	case r.fault == nil:
		r.fault = wire.CheckHeaders(x.r.Header, m, x.mirrors(r))
	}
	x.respond(r.run(), true)
}

func (x *exchange) mirrors(r *request) []wire.Mirror {
	if r.Method != wire.CallTool {
		return nil
	}
	if t := x.door.server.Gateway.Known(r.peer.caller).Find(call.Tools, r.Params.Text("name")); t != nil {
		return t.Mirrors()
	}
	return nil
}
