package upstream

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os/exec"
	"strings"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/oauth"
	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/internal/wire"
)

// A Step is a part of starting a server.
type Step string

// The steps, in order.
const (
	StepConfig    Step = "config"
	StepLaunch    Step = "launch"
	StepHandshake Step = "handshake"
	StepList      Step = "list"
)

// ErrStartTimeout is the cause of a start that outlasted startup_timeout_sec.
var ErrStartTimeout = errors.New("it did not answer in time")

// errNotSent marks the failure of a request that the server cannot have seen,
// which is therefore safe to send again.
var errNotSent = errors.New("the request was not sent")

// A StartError says why a server did not start. Its cause may be, among others,
// [ErrStartTimeout], an [*ExitError], a [*StatusError], a [*VersionError], a
// [*wire.Error], or an error of package exec or net.
type StartError struct {
	Step    Step
	Cause   error
	message string
}

func (e *StartError) Error() string { return e.message }
func (e *StartError) Unwrap() error { return e.Cause }

// An ExitError is a child that has ended.
type ExitError struct {
	// Status is what [exec.Cmd.Wait] returned.
	Status error
}

func (e *ExitError) Error() string {
	if e.Status == nil {
		return "it exited"
	}
	return fmt.Sprintf("it ended (%v)", e.Status)
}

func (e *ExitError) Unwrap() error { return e.Status }

// A StatusError is an HTTP response that is not what MCP expects.
type StatusError struct {
	Code   int
	Header http.Header
	// Body is the start of the response.
	Body string
}

func (e *StatusError) Error() string {
	status := fmt.Sprintf("it answered %d %s", e.Code, http.StatusText(e.Code))
	if e.Code < http.StatusMultipleChoices {
		status += fmt.Sprintf(" with %q, which is not MCP", e.Header.Get("Content-Type"))
	}
	if body := text.OneLine(e.Body); body != "" && body[0] != '<' {
		status += " (" + text.Clip(body, 300) + ")"
	}
	return status
}

// A VersionError is a server that speaks no revision that Patchbay may use with it.
type VersionError struct {
	Offered []string
}

func (e *VersionError) Error() string {
	return "it speaks only MCP revision " + text.List(e.Offered, "and")
}

func (in *instance) startError(step Step, cause error) error {
	s := in.server
	message := fmt.Sprintf("server %q did not start: %s.", s.cfg.Name, strings.TrimSuffix(cause.Error(), "."))
	if step != StepConfig {
		message += " " + s.advice(cause)
	}
	err := &StartError{Step: step, Cause: cause, message: s.opts.Mask(message) + in.output.lastWords()}
	return call.Errorf(call.Unreachable, "%w", err)
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func (s *Server) advice(cause error) string {
	if login, ok := errors.AsType[*oauth.Error](cause); ok {
		return login.Advice
	}
	status, _ := errors.AsType[*StatusError](cause)
	switch {
	case errors.Is(cause, exec.ErrNotFound):
		return "Install it, or give its absolute path as `command`."
	case errors.Is(cause, fs.ErrNotExist):
		return "Correct `command` or `cwd`."
	case errors.Is(cause, fs.ErrPermission):
		return "Make it executable, or name its interpreter as `command`."
	case errors.Is(cause, ErrStartTimeout):
		return fmt.Sprintf("It had %s. Raise `startup_timeout_sec`, or run `patchbay doctor`.", s.cfg.StartupTimeout())
	case is[*VersionError](cause) && s.cfg.Protocol != "":
		return "Correct or remove its `protocol`."
	case is[*VersionError](cause):
		return "Upgrade Patchbay or the server."
	case status != nil && oauth.Refusal(status.Code):
		return "Check its token in `bearer_token_env_var` or `http_headers`."
	case is[*tls.CertificateVerificationError](cause):
		return "If you trust its issuer, name that certificate in SSL_CERT_FILE."
	case status != nil, is[*net.OpError](cause):
		return "Check its `url`, and that the server is running."
	}
	return "Run `patchbay doctor` to learn more."
}

// explain gives the failure of a started server its context. Its own errors pass as they are.
func (s *Server) explain(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case is[*call.Error](err), is[*wire.Error](err):
		return err
	}
	outcome := "The call may or may not have run, and was not repeated."
	if dial, ok := errors.AsType[*net.OpError](err); ok && dial.Op == "dial" || errors.Is(err, errNotSent) || is[*oauth.Error](err) {
		outcome = "The call did not run."
	}
	next, words := s.advice(err), ""
	if lost, ok := errors.AsType[*lostError](err); ok {
		next, words = "The next call starts the server again.", lost.lastWords
	}
	message := fmt.Sprintf("server %q did not answer: %v. %s %s", s.cfg.Name, err, outcome, next)
	return &call.Error{Kind: call.Unreachable, Message: s.opts.Mask(message) + words, Cause: err}
}

// A lostError is the end of a connection.
type lostError struct {
	error
	lastWords string
}

func (e *lostError) Unwrap() error { return e.error }
