package tool

import (
	"context"
	"errors"
	"io"
	"reflect"
	"sync"
)

type callKey struct{}

type callState struct {
	*Request
	asked   int // how many times this run of the handler has called Ask
	scratch Session
}

func callOf(ctx context.Context) *callState {
	if c, ok := ctx.Value(callKey{}).(*callState); ok {
		return c
	}
	return &callState{Request: new(Request)}
}

// An Identity is who a call is made for. It is empty where nobody was authenticated.
type Identity struct {
	User   string
	Groups []string
}

// Caller returns the identity behind the call.
func Caller(ctx context.Context) Identity { return callOf(ctx).Caller }

// Withheld returns nil unless a gateway has rules on this tool's arguments. The
// function reports whether they would have stopped the call, had an argument named
// something else; see [Effect.Resolved]. A tool that reaches more than its
// arguments name, as a search of a folder does, leaves such things out.
func Withheld(ctx context.Context) func(argument string, spellings []string) bool {
	return callOf(ctx).Withholds
}

// Progress tells the client how far the call has come, if it asked to be told.
// A total of 0 means unknown.
func Progress(ctx context.Context, done, total float64, message string) {
	if report := callOf(ctx).Progress; report != nil {
		report(done, total, message)
	}
}

// PageLimit returns how many characters the caller wants in one result, or 0 if
// it wants all of it, and how many bytes at most, or 0. See [Spec.SelfPaged].
func PageLimit(ctx context.Context) (chars, bytes int) {
	c := callOf(ctx)
	return c.PageChars, c.PageBytes
}

// A Session holds what handlers keep for one client. The zero Session is ready for use.
type Session struct {
	mu     sync.Mutex
	values map[reflect.Type]any
}

// State returns the calling session's one value of type T, which starts as T's
// zero value. Calls of one session can overlap, so T guards its own fields.
// If *T is an [io.Closer], it is closed when the session ends.
//
// HTTP has no sessions from revision 2026-07-28. There an authenticated user's
// calls share one, and an anonymous call has one of its own.
func State[T any](ctx context.Context) *T {
	c := callOf(ctx)
	s := c.Session
	if s == nil {
		s = &c.scratch
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	key := reflect.TypeFor[T]()
	if value, ok := s.values[key].(*T); ok {
		return value
	}
	if s.values == nil {
		s.values = map[reflect.Type]any{}
	}
	value := new(T)
	s.values[key] = value
	return value
}

// Close ends the session and closes its state.
func (s *Session) Close() error {
	s.mu.Lock()
	values := s.values
	s.values = nil
	s.mu.Unlock()
	var errs []error
	for _, value := range values {
		if closer, ok := value.(io.Closer); ok {
			errs = append(errs, closer.Close())
		}
	}
	return errors.Join(errs...)
}
