// Package console serves the web page that shows the servers, calls and approvals
// of all Patchbay processes on one store, and lets a person try any tool.
//
// The page is in the folder web: ES modules that are served as they are written.
package console

import (
	"context"
	"embed"
	"errors"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/patchbay/patchbay/internal/gateway"
)

//go:embed web/*.html web/*.css web/*.svg web/*.js
var web embed.FS

// Options say who may use a console, and on what terms.
type Options struct {
	// Options are those that the gateway was opened with. Doctor opens one of its own.
	gateway.Options
	// Confirmed says yes in advance to what the owner's calls would ask.
	Confirmed bool
	// Team, if not nil, lets its members sign in.
	Team *Team
}

// A Console is the page and its API. It is safe for concurrent use.
type Console struct {
	gateway  *gateway.Gateway
	opts     Options
	sessions sessions

	examining sync.Mutex
	lastExam  atomic.Pointer[exam]
}

// New returns the console of a gateway.
func New(g *gateway.Gateway, opts Options) *Console { return &Console{gateway: g, opts: opts} }

// Serve answers until ctx is done, which cancels the calls in flight. It closes listener.
func (c *Console) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler: c.guard(c.routes()), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	defer c.sessions.endAll()
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (c *Console) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", c.page)
	mux.HandleFunc("GET /web/{file}", http.FileServerFS(web).ServeHTTP)
	mux.HandleFunc("POST /api/sign-in", c.signIn)
	for pattern, handle := range map[string]endpoint{
		"GET /api/session":            answer(c.describeSession),
		"POST /api/sign-out":          answer(c.signOut),
		"GET /api/calls":              answer(c.listCalls),
		"GET /api/calls/{id}":         answer(c.showCall),
		"GET /api/names":              answer(c.listNames),
		"GET /api/charts":             answer(c.chart),
		"GET /api/conversations":      answer(c.listConversations),
		"GET /api/conversations/{id}": answer(c.showConversation),
		"GET /api/servers":            answer(c.listServers),
		"POST /api/servers/start":     answer(c.startServer),
		"POST /api/doctor":            forAdmins(answer(c.examine)),
		"GET /api/catalog":            answer(c.listCatalog),
		"GET /api/search":             answer(c.search),
		"POST /api/request":           c.relay,
		"GET /api/approvals":          answer(c.listApprovals),
		"POST /api/approvals/call":    answer(c.decideCall),
		"POST /api/approvals/change":  forAdmins(answer(c.approveChange)),
	} {
		mux.Handle(pattern, c.signedIn(handle))
	}
	return mux
}
