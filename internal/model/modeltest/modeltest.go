// Package modeltest is a scripted model on loopback. It speaks all three APIs,
// refuses what the real services refuse, and splits its streams at awkward places.
//
// A script has one paragraph for each request. Its lines check the request:
//
//	expect TEXT     TEXT is in what was added since the model's last reply
//	holds TEXT      TEXT is anywhere in the prompt; "lacks" is the opposite
//	offers NAME     the tool is offered; "hides" is the opposite
//	tools N         N tools are offered
//	images N        N images were added since the model's last reply
//
// and make the reply:
//
//	say TEXT        TEXT may be a quoted Go string
//	echo            say what was added since the model's last reply
//	call NAME JSON
//	truncate        stop for want of tokens, half way through the last call
//	clip            count only 2,050 tokens of the prompt, as Ollama does when it has cut one
//	fail KIND       rate, long-rate, quota, overloaded, context: an HTTP error
//	                cut, error, hang: the stream breaks, fails or stalls
//	                whole: the reply is one JSON document
package modeltest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/patchbay/patchbay/internal/config"
)

// The key that the server wants, and the models that it has.
const (
	Key = "sk-mock-0123456789"

	Model  = "mock"
	Blind  = "mock-blind"  // refuses images
	Gemini = "mock-gemini" // has the rules and habits of Gemini's Chat Completions
	Small  = "mock-small"  // refuses requests over SmallContext bytes

	SmallContext = 40_000
)

// APIs returns the names of the three APIs.
func APIs() []string { return []string{"openai-chat", "openai-responses", "anthropic"} }

// A Server plays a script.
type Server struct {
	// URL is the base URL for every API.
	URL string

	web *httptest.Server

	mu       sync.Mutex
	steps    []step
	requests []*Request
	faults   []error
	reasoned map[string]string // by call id, the reasoning that must come back with the call
}

// New starts a server. The caller must close it.
func New(script string) (*Server, error) {
	steps, err := parse(script)
	if err != nil {
		return nil, err
	}
	s := &Server{steps: steps, reasoned: map[string]string{}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.handler(chat{}))
	mux.HandleFunc("POST /v1/responses", s.handler(responses{}))
	mux.HandleFunc("POST /v1/messages", s.handler(messages{}))
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, r *http.Request) {
		if !(chat{}).authorized(r) && !(messages{}).authorized(r) {
			chat{}.refuse(w, badKey(r))
			return
		}
		writeJSON(w, http.StatusOK, object{"data": []object{{"id": Model}, {"id": Blind}, {"id": Gemini}, {"id": Small}}})
	})
	s.web = httptest.NewServer(mux)
	s.URL = s.web.URL + "/v1"
	return s, nil
}

// Start starts a server that fails the test if its script is not played out.
func Start(tb testing.TB, script string) *Server {
	tb.Helper()
	s, err := New(script)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := s.Close(); err != nil {
			tb.Error(err)
		}
	})
	return s
}

// Close stops the server. It returns every request that was malformed or
// unexpected, and says if any step was never reached.
func (s *Server) Close() error {
	s.web.CloseClientConnections()
	s.web.Close()
	if len(s.steps) > 0 {
		s.faults = append(s.faults, fmt.Errorf("%d steps of the model's script were not reached", len(s.steps)))
	}
	return errors.Join(s.faults...)
}

// Config returns the [model] table that reaches the server through api.
func (s *Server) Config(api string) config.Model {
	return config.Model{API: api, Name: Model, BaseURL: s.URL, APIKey: Key}
}

// Requests returns the requests that the script has answered.
func (s *Server) Requests() []*Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// An api is one wire format, from the provider's side.
type api interface {
	authorized(*http.Request) bool
	read(body []byte) (*Request, error)
	// reasoning returns what a reply to req must be sent back with.
	reasoning(req *Request) string
	write(*stream, *Request, reply)
	refuse(http.ResponseWriter, *refusal)
}

// A reply is a step made ready for one request.
type reply struct {
	step
	reasoning string
	tokens    int // of the request
}

// A refusal is an error as a provider answers it.
type refusal struct {
	status        int
	code, message string
}

func (r *refusal) Error() string { return r.message }

func badKey(r *http.Request) *refusal {
	key := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ") + r.Header.Get("X-Api-Key")
	return &refusal{http.StatusUnauthorized, "invalid_api_key", "Incorrect API key provided: " + key}
}

func tooLong() *refusal {
	return &refusal{http.StatusBadRequest, "context_length_exceeded", "Your input exceeds the context window of this model."}
}

func (s *Server) handler(a api) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		if !a.authorized(r) {
			a.refuse(w, badKey(r))
			return
		}
		req, next, refused := s.admit(a, body)
		if refused == nil {
			refused = httpFailure(w.Header(), next.fail)
		}
		switch {
		case refused != nil:
			a.refuse(w, refused)
		case next.fail == "whole":
			writeJSON(w, http.StatusOK, object{"id": "whole", "model": req.Model})
		default:
			w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
			a.write(&stream{w: w, gone: r.Context().Done()}, req, next)
		}
	}
}

func httpFailure(h http.Header, kind string) *refusal {
	switch kind {
	case "rate", "long-rate":
		if h.Set("Retry-After", "0.05"); kind == "long-rate" {
			h.Set("Retry-After", "3600")
		}
		return &refusal{http.StatusTooManyRequests, "rate_limit_exceeded", "Rate limit reached for requests."}
	case "quota":
		return &refusal{http.StatusTooManyRequests, "insufficient_quota", "You exceeded your current quota."}
	case "overloaded":
		h.Set("Retry-After-Ms", "1")
		return &refusal{http.StatusServiceUnavailable, "server_error", "Overloaded"}
	case "context":
		return tooLong()
	}
	return nil
}

// admit checks a request, and takes the script's next step for it.
func (s *Server) admit(a api, body []byte) (*Request, reply, *refusal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	req, err := a.read(body)
	if err == nil {
		req.Body = body
		err = s.vet(req)
	}
	if refused, ok := errors.AsType[*refusal](err); ok { // a client cannot foresee these
		if refused.code == "invalid_signature" {
			clear(s.reasoned)
		}
		return nil, reply{}, refused
	}
	if err == nil && len(s.steps) == 0 {
		err = errors.New("the script has ended")
	}
	if err == nil {
		err = s.steps[0].check(req)
	}
	if err != nil {
		s.faults = append(s.faults, fmt.Errorf("model request %d: %w", len(s.requests)+1, err))
		return nil, reply{}, &refusal{http.StatusBadRequest, "invalid_value", err.Error()}
	}

	next := reply{step: s.steps[0], reasoning: a.reasoning(req), tokens: len(body) / 4}
	s.steps, s.requests = s.steps[1:], append(s.requests, req)
	if next.clipped {
		next.tokens = 2050
	}
	if next.echo {
		next.text, _ = req.news()
	}
	for i := range next.calls {
		c := &next.calls[i]
		c.id = "call_" + rand.Text()
		if next.cutoff && i == len(next.calls)-1 {
			c.arguments = strings.ToValidUTF8(c.arguments[:len(c.arguments)/2], "")
		}
		s.reasoned[req.api+req.Model+c.id] = next.reasoning
	}
	return req, next, nil
}
