package call

import (
	"errors"
	"fmt"
)

// A Kind is the sort of fault that kept a call from its result.
type Kind int

// The kinds.
const (
	// NotFound is an unknown tool, prompt, resource or task.
	NotFound Kind = iota + 1
	// Invalid is a request that does not fit what it names.
	Invalid
	// Denied is a call that a rule, a limit or a person refused.
	Denied
	// Unconfirmed is a call that waits for a person who could not be asked.
	Unconfirmed
	// Unreachable is a server that did not start, stopped, or did not answer in time.
	Unreachable
)

func (k Kind) String() string {
	return [...]string{"failed", "unknown", "invalid", "denied", "unconfirmed", "unreachable"}[k]
}

// An Error says what happened to a call, why, and what to do next.
type Error struct {
	Kind    Kind
	Message string
	// Cause is for code that diagnoses. Only Message is masked, and shown.
	Cause error
}

func (e *Error) Error() string { return e.Message }
func (e *Error) Unwrap() error { return e.Cause }

// Errorf returns an [*Error] of the given kind. It takes %w, as [fmt.Errorf] does.
func Errorf(kind Kind, format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	return &Error{Kind: kind, Message: err.Error(), Cause: errors.Unwrap(err)}
}

// KindOf returns the kind of the [*Error] in err's chain, or 0.
func KindOf(err error) Kind {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Kind
	}
	return 0
}
