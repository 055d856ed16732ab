package cli

import (
	"context"
	"errors"
	"fmt"
	"syscall"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/model"
)

// The exit codes.
const (
	exitDone        = 0
	exitFault       = 1 // the tool, doctor or lint reported a fault
	exitUsage       = 2 // bad usage or config
	exitUnreachable = 3 // a server or the model
	exitDenied      = 4 // denied, or not confirmed
	exitInterrupted = 130
)

// errReported ends a command that has already shown what is wrong.
var errReported = errors.New("a fault was reported")

type codedError struct {
	error
	code int
}

func (e *codedError) Unwrap() error { return e.error }

func withCode(code int, err error) error {
	if err == nil {
		return nil
	}
	return &codedError{err, code}
}

func usagef(format string, args ...any) error {
	return withCode(exitUsage, fmt.Errorf(format, args...))
}

func exitCode(err error) int {
	if coded, ok := errors.AsType[*codedError](err); ok {
		return coded.code
	}
	switch call.KindOf(err) {
	case call.NotFound, call.Invalid:
		return exitUsage
	case call.Unreachable:
		return exitUnreachable
	case call.Denied, call.Unconfirmed:
		return exitDenied
	}
	if fault, ok := errors.AsType[*model.Error](err); ok && fault.Kind != model.ContextFull {
		return exitUnreachable
	}
	if _, ok := errors.AsType[*config.Error](err); ok {
		return exitUsage
	}
	return exitFault
}

// exit shows how a command ended, and returns its code.
func (a *app) exit(err error) int {
	switch {
	case err == nil, errors.Is(err, syscall.EPIPE) && call.KindOf(err) == 0:
		return exitDone
	case errors.Is(err, context.Canceled):
		return exitInterrupted
	case !a.running:
		err = usagef("%w\nAdd --help to see how the command is used.", err)
	}
	if !errors.Is(err, errReported) {
		a.note("patchbay: %v", err)
	}
	return exitCode(err)
}
