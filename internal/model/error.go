package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/patchbay/patchbay/internal/text"
)

const maxListed = 40

// A Kind is one way in which a request fails.
type Kind int

// The kinds of failure, each with a message of its own.
const (
	Refused Kind = iota // for a reason that only the provider's words give
	Unreachable
	BadKey
	UnknownModel
	WrongEndpoint
	NoStream
	CutStream
	ContextFull
	RateLimited
	NoCredit
	Unavailable
	NoTools
	NoImages
	StaleReasoning
)

// An Error is a request that failed. Its message never holds the key.
type Error struct {
	Kind     Kind
	Endpoint Endpoint
	// Said is the cause in the words of the provider or the network.
	Said string
	// Available lists the endpoint's models, after UnknownModel.
	Available []string

	path      string
	midStream bool
	lasting   bool // another attempt would not help, whatever the kind
	wait      time.Duration
}

func (e *Error) Error() string { return e.happened() + ". " + e.advice() }

// Explain returns the two halves of the message: what happened, and what to do.
func (e *Error) Explain() (happened, advice string) { return e.happened(), e.advice() }

func (e *Error) happened() string {
	at, name := e.Endpoint.address(), e.Endpoint.Name
	s := map[Kind]string{
		Unreachable:   "the model at " + at + " cannot be reached",
		BadKey:        at + " rejected the key",
		UnknownModel:  fmt.Sprintf("%s has no model called %q", at, name),
		WrongEndpoint: at + " does not serve /" + e.path,
		NoStream:      at + " answered in one piece where a stream was asked for",
		CutStream:     "the stream from " + at + " was cut before the reply ended",
		ContextFull:   "the conversation does not fit in the context of " + name,
		RateLimited:   at + " is limiting the rate of requests",
		NoCredit:      "the account at " + at + " has no credit left",
		Unavailable:   at + " is failing or overloaded",
		NoTools:       name + " cannot call tools",
	}[e.Kind]
	if e.Kind == BadKey && e.Endpoint.Key == "" {
		s = at + " wants a key, and none was sent"
	}
	s = cmp.Or(s, at+" refused the request")
	if e.Said != "" {
		s += " (" + e.Said + ")"
	}
	if e.wait > 0 {
		s += ", and asks for a wait of " + e.wait.String()
	}
	return s
}

func (e *Error) advice() string {
	switch e.Kind {
	case Unreachable:
		return "Start its server, or check the base URL and any proxy"
	case BadKey:
		if e.Endpoint.Key == "" {
			return "Set " + e.Endpoint.KeyFrom
		}
		return "Check " + e.Endpoint.KeyFrom
	case UnknownModel:
		if len(e.Available) == 0 {
			return "Check the model's name"
		}
		if more := len(e.Available) - maxListed; more > 0 {
			near := text.Nearest(e.Endpoint.Name, e.Available)
			rest := slices.DeleteFunc(slices.Clone(e.Available), func(name string) bool { return slices.Contains(near, name) })
			return fmt.Sprintf("Use one that it has: %s and %d more", strings.Join(append(near, rest...)[:maxListed], ", "), more)
		}
		return "Use one that it has: " + strings.Join(e.Available, ", ")
	case WrongEndpoint:
		return fmt.Sprintf("Check that the base URL is whole (most end in /v1), and that the server speaks the %s API", e.Endpoint.API)
	case NoStream:
		return "Turn streaming on in that server or proxy"
	case CutStream:
		return "No call in that reply was run. Try again, and check the timeout of any proxy on the way"
	case ContextFull:
		return "Start a new conversation, attach less, or lower page_chars or max_tools"
	case RateLimited, Unavailable:
		return "Try again later"
	case NoCredit:
		return "Add credit, or use another key"
	case NoTools:
		return "Choose a model that can; llama-server also needs --jinja"
	default:
		return "Check that the model and the API setting suit that server"
	}
}

// passing reports whether the same request may succeed a little later.
func (e *Error) passing() bool {
	return !e.lasting && slices.Contains([]Kind{Unreachable, CutStream, RateLimited, Unavailable}, e.Kind)
}
