package serve

import (
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/wire"
)

// idleSession is how long a session lasts with no request or stream open.
const idleSession = 2 * time.Hour

// A session is a peer that spans HTTP requests.
type session struct {
	*peer
	id    string
	inbox *mailbox
	// stopStream is set while a GET stream is open.
	stopStream atomic.Pointer[context.CancelFunc]

	// The lock of sessions guards these.
	open     int
	lastUsed time.Time
}

// sessions hands out sessions, each of which must be given back with leave.
type sessions struct {
	server         *Server
	ctx, listening context.Context

	mu   sync.Mutex
	byID map[string]*session
}

// add needs all.mu held.
func (all *sessions) add(id string, caller call.Caller) (*session, error) {
	if len(all.byID) >= maxSessions {
		return nil, wire.Errorf(wire.CodeBusy, "Patchbay has %d sessions open, which is its limit. Try again later, and end sessions with DELETE.", maxSessions)
	}
	s := &session{id: id, inbox: newMailbox(), open: 1}
	s.peer = all.server.newPeer(all.ctx, all.listening, caller, s.inbox.put)

	s.caller.Session.Ask = func(ctx context.Context, method string, params rawjson.Object) (rawjson.Object, error) {
		if s.stopStream.Load() == nil {
			return nil, call.Unsupported(method) // it would never arrive
		}
		return s.askOutsideCall(ctx, method, params)
	}
	all.byID[id] = s
	return s, nil
}

func (all *sessions) create(caller call.Caller) (*session, error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	s, err := all.add(rand.Text(), caller)
	if err == nil {
		s.takeCancellations()
	}
	return s, err
}

// find returns nil unless caller is the one who opened the session, at the same path.
func (all *sessions) find(id string, caller call.Caller) *session {
	all.mu.Lock()
	defer all.mu.Unlock()
	s := all.byID[id]
	if s == nil || s.caller.User != caller.User || s.caller.Server != caller.Server || !slices.Equal(s.caller.Groups, caller.Groups) {
		return nil
	}
	s.open++
	return s
}

// ofUser returns the session that stands in for a user's stateless requests. No header can carry its id.
func (all *sessions) ofUser(caller call.Caller) (*session, error) {
	id := "\x00" + caller.User + "\x00" + caller.Server + "\x00" + strings.Join(caller.Groups, "\x00")
	all.mu.Lock()
	defer all.mu.Unlock()
	if s := all.byID[id]; s != nil {
		s.open++
		return s, nil
	}
	return all.add(id, caller)
}

func (all *sessions) count() int {
	all.mu.Lock()
	defer all.mu.Unlock()
	return len(all.byID)
}

func (all *sessions) leave(s *session) {
	all.mu.Lock()
	defer all.mu.Unlock()
	s.open--
	s.lastUsed = time.Now()
}

func (all *sessions) remove(s *session) {
	all.mu.Lock()
	defer all.mu.Unlock()
	delete(all.byID, s.id)
	s.end()
}

// expire ends idle sessions, until the door stops listening.
func (all *sessions) expire() {
	for {
		select {
		case <-all.listening.Done():
			return
		case <-time.After(time.Minute):
		}
		all.mu.Lock()
		for id, s := range all.byID {
			if s.open == 0 && time.Since(s.lastUsed) > idleSession {
				delete(all.byID, id)
				s.end()
			}
		}
		all.mu.Unlock()
	}
}

// openSession starts a session, or refuses the request with the given id.
func (x *exchange) openSession(id rawjson.Value) bool {
	var err error
	if x.session, err = x.door.sessions.create(x.caller); err != nil {
		x.respond(wire.Response(id, nil, err), false)
		return false
	}
	x.w.Header().Set(wire.HeaderSession, x.session.id)
	return true
}

// joinSession finds the request's session, or refuses the request with the given id.
func (x *exchange) joinSession(id rawjson.Value) bool {
	revision, session := x.r.Header.Get(wire.HeaderVersion), x.r.Header.Get(wire.HeaderSession)
	if revision != "" && !wire.HasSessions(revision) {
		x.refuse(http.StatusBadRequest, id, unsupportedVersion(revision))
	} else if session == "" {
		x.refuse(http.StatusBadRequest, id, invalid("The request has no Mcp-Session-Id header. Send initialize first, and repeat the header of its response."))
	} else if x.session = x.door.sessions.find(session, x.caller); x.session == nil {
		x.refuse(http.StatusNotFound, id, invalid("This session has ended, or never was. Send initialize to start a new one."))
	}
	return x.session != nil
}
