package call

import (
	"context"
	"sync"
	"time"

	"github.com/patchbay/patchbay/internal/wire"
	"github.com/patchbay/patchbay/tool"
)

// A Caller is who makes calls, through which door, and on what terms. It is not
// changed once it is in use.
type Caller struct {
	// Identity is empty for the person who runs Patchbay.
	tool.Identity
	// Door names the way in, for the record: "cli", "stdio", "http", "agent" or "console".
	Door    string
	Session *Session
	Stance  Stance
	// Server, if not "", limits the caller to that server, with its names unprefixed.
	Server string
	// Only, if not empty, limits the caller to those servers.
	Only []string

	// Whole turns paging off.
	Whole bool
	// PageBytes is the size above which the caller's host cuts a result, or 0.
	PageBytes int
	// OwnSearch says that the caller copes with any number of tools.
	OwnSearch bool
	// Patience is how long a list may wait for servers that are not cached. 0 is the default.
	Patience time.Duration
}

// A Stance says which calls need a person's confirmation when no rule decides.
type Stance int

// The stances.
const (
	// AskDestructive asks before a destructive call.
	AskDestructive Stance = iota
	// AskWrites asks before anything but a read.
	AskWrites
	// HostAsks leaves asking to the host, for the tools that it sees by name.
	HostAsks
	// Confirmed stands for a yes to every question, even a rule's.
	Confirmed
)

// A Session is one client's stay. While it lasts, the servers that it has used keep running.
type Session struct {
	ctx context.Context
	// Notify, if not nil, takes what a server sends outside any call. It must not block.
	Notify func(*wire.Message)
	// Ask, if not nil, puts a server's question to the client outside any call.
	Ask Asker

	granted sync.Map
}

// NewSession returns a session that ends with ctx.
func NewSession(ctx context.Context) *Session { return &Session{ctx: ctx} }

// OnEnd runs f in its own goroutine when the session ends, unless stop is called first.
func (s *Session) OnEnd(f func()) (stop func() bool) { return context.AfterFunc(s.ctx, f) }

// Grant remembers that a person has agreed to something for the rest of the session.
func (s *Session) Grant(what string) { s.granted.Store(what, true) }

// Granted reports whether [Session.Grant] was called with what.
func (s *Session) Granted(what string) bool {
	_, ok := s.granted.Load(what)
	return ok
}
