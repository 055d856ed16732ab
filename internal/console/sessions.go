package console

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/patchbay/patchbay/internal/call"
)

const (
	// LinkLifetime is how long a link can wait for its one use.
	LinkLifetime    = 15 * time.Minute
	sessionLifetime = 24 * time.Hour
	// maxSessions bounds those of one token. The oldest gives way.
	maxSessions = 20
)

// A session is one browser's stay.
//
// A browser sends a cookie to every port of its host, and so to any other program
// that listens there. The API therefore also wants the proof, which the page
// keeps where only its own origin can read it.
type session struct {
	cookie, proof string
	// token is the member's, and is checked again at each request. The owner has none.
	token  string
	number int // in the order of signing in
	calls  *call.Session
	ctx    context.Context
	end    context.CancelFunc
}

func (s *session) over() bool { return s.ctx.Err() != nil }

// sessions are kept in memory, so that they and the links end with the process.
type sessions struct {
	mu       sync.Mutex
	links    map[string]time.Time // when each key expires
	byCookie map[string]*session
	begun    int
}

// newLink returns a key that can be redeemed once.
func (s *sessions) newLink() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.links == nil {
		s.links = map[string]time.Time{}
	}
	key := rand.Text()
	s.links[key] = time.Now().Add(LinkLifetime)
	return key
}

func (s *sessions) redeem(key string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	expires := s.links[key]
	delete(s.links, key)
	return time.Now().Before(expires)
}

func (s *sessions) begin(token string) *session {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byCookie == nil {
		s.byCookie = map[string]*session{}
	}
	maps.DeleteFunc(s.byCookie, func(_ string, old *session) bool { return old.over() })
	own := slices.DeleteFunc(slices.Collect(maps.Values(s.byCookie)), func(old *session) bool { return old.token != token })
	if len(own) >= maxSessions {
		slices.MinFunc(own, func(a, b *session) int { return a.number - b.number }).end()
	}
	s.begun++
	ctx, cancel := context.WithTimeout(context.Background(), sessionLifetime)
	fresh := &session{cookie: rand.Text(), proof: rand.Text(), token: token, number: s.begun, calls: call.NewSession(ctx), ctx: ctx, end: cancel}
	s.byCookie[fresh.cookie] = fresh
	return fresh
}

// find returns the session with the given cookie, or nil.
func (s *sessions) find(cookie string) *session {
	s.mu.Lock()
	defer s.mu.Unlock()
	if found := s.byCookie[cookie]; found != nil && !found.over() {
		return found
	}
	return nil
}

func (s *sessions) endAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, each := range s.byCookie {
		each.end()
	}
}
