package console

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"github.com/patchbay/patchbay/internal/call"
)

const (
	// LinkLifetime is how long a link can wait for its one use.
	LinkLifetime    = 15 * time.Minute
	sessionLifetime = 24 * time.Hour
)

// A session is one browser's stay.
//
// A browser sends a cookie to every port of its host, and so to any other program
// that listens there. The API therefore also wants the proof, which the page
// keeps where only its own origin can read it.
type session struct {
	cookie, proof string
	// token is the member's, and is checked again at each request. The owner has none.
	token string
	calls *call.Session
	end   context.CancelFunc
}

// sessions are kept in memory, so that they and the links end with the process.
type sessions struct {
	links    sync.Map // key → when it expires
	byCookie sync.Map // cookie → *session
}

// newLink returns a key that can be redeemed once.
func (s *sessions) newLink() string {
	key := rand.Text()
	s.links.Store(key, time.Now().Add(LinkLifetime))
	return key
}

func (s *sessions) redeem(key string) bool {
	expires, found := s.links.LoadAndDelete(key)
	return found && time.Now().Before(expires.(time.Time))
}

func (s *sessions) begin(token string) *session {
	ctx, cancel := context.WithTimeout(context.Background(), sessionLifetime)
	begun := &session{cookie: rand.Text(), proof: rand.Text(), token: token, calls: call.NewSession(ctx)}
	begun.end = func() {
		s.byCookie.Delete(begun.cookie)
		cancel()
	}
	s.byCookie.Store(begun.cookie, begun)
	context.AfterFunc(ctx, begun.end)
	return begun
}

// find returns the session with the given cookie, or nil.
func (s *sessions) find(cookie string) *session {
	stored, _ := s.byCookie.Load(cookie)
	found, _ := stored.(*session)
	return found
}

func (s *sessions) endAll() {
	for _, each := range s.byCookie.Range {
		each.(*session).end()
	}
}
