// Package audit keeps the record of every call, and of what servers print.
package audit

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/secret"
	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/tool"
)

// A record keeps only the start of anything longer than these.
const (
	maxArgumentBytes = 16 << 10
	maxTextBytes     = 1 << 10
)

// The outcomes of a call, besides the name of each [call.Kind].
const (
	OK = "ok"
	// Failed is an error of the tool or its server.
	Failed = "error"
	// Asked is a call that came back with a question. Its next round has a record of its own.
	Asked     = "asked"
	Cancelled = "cancelled"
	// Started is a write that is running, or was when Patchbay died.
	Started = "started"
)

// Outcomes returns every outcome that a record can have.
func Outcomes() []string {
	all := []string{OK, Failed, Asked, Cancelled, Started}
	for kind := call.NotFound; kind <= call.Unreachable; kind++ {
		all = append(all, kind.String())
	}
	return all
}

// A Record is one call.
type Record struct {
	ID     int64     `json:"id"`
	Time   time.Time `json:"time"`
	User   string    `json:"user"`
	Door   string    `json:"door"`
	Method string    `json:"method"`
	Server string    `json:"server"`
	// Tool is the gateway-wide name of the tool, or the prompt or resource.
	Tool string `json:"tool"`
	// Arguments are those that the server got, as JSON text. Given are those before repair, if they differ.
	Arguments string `json:"arguments"`
	Given     string `json:"given,omitzero"`
	Decision  string `json:"decision"`
	Outcome   string `json:"outcome"`
	Error     string `json:"error,omitzero"`
	// Size is the result's in bytes.
	Size int64 `json:"size"`
	// Duration and InServer are in microseconds.
	Duration int64 `json:"duration_us"`
	InServer int64 `json:"in_server_us"`
}

// storable clips s, copies it out of the message that it may be part of, and makes it text that any database takes.
func storable(s string, limit int) string {
	if len(s) > limit {
		s = text.HeadBytes(s, limit) + "…"
	}
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}

func arguments(args rawjson.Value, mask *secret.Masker) string {
	args = mask.JSON(args)
	return storable(string(args[:min(len(args), maxArgumentBytes+1)]), maxArgumentBytes)
}

func describe(req *call.Request, start time.Time, mask *secret.Masker) *Record {
	r := &Record{
		ID: req.Trail.Record, Time: start, User: req.Caller.User, Door: req.Caller.Door, Method: req.Method,
		Arguments: arguments(req.Args, mask), Decision: req.Trail.Decision, InServer: req.Trail.InServer.Microseconds(),
	}
	if req.Via != "" {
		r.Door += "/" + req.Via
	}
	if r.Tool = req.Name; req.Target != nil {
		r.Server, r.Tool = req.Target.Server.Name, req.Target.Name
	}
	r.Tool = storable(mask.Text(r.Tool), maxTextBytes)
	return r
}

// Record returns the stage that records every call, refused ones too.
func (rec *Recorder) Record(mask func() *secret.Masker) call.Stage {
	return func(next call.Handler) call.Handler {
		return call.HandlerFunc(func(ctx context.Context, req *call.Request) (call.Result, error) {
			start, given := time.Now(), req.Args
			result, err := next.Handle(ctx, req)
			r := describe(req, start, mask())
			if len(given) > 0 && !bytes.Equal(given, req.Args) {
				r.Given = arguments(given, mask())
			}
			r.Duration = time.Since(start).Microseconds()
			if r.Outcome, r.Error = outcome(result, err); err == nil {
				r.Size = int64(result.Size())
			}
			if observe := rec.observer.Load(); observe != nil {
				(*observe)(r)
			}
			rec.add(entry{call: r})
			return result, err
		})
	}
}

func outcome(result call.Result, err error) (outcome, message string) {
	switch {
	case err == nil && result.Bool("isError"):
		return Failed, storable(call.Text(result), maxTextBytes)
	case err == nil && call.NeedsInput(result):
		return Asked, ""
	case err == nil:
		return OK, ""
	case errors.Is(err, context.Canceled):
		return Cancelled, ""
	case call.KindOf(err) == 0:
		return Failed, storable(err.Error(), maxTextBytes)
	}
	return call.KindOf(err).String(), storable(err.Error(), maxTextBytes)
}

// WriteAhead returns the stage that stores a write call's record before the call runs.
func (rec *Recorder) WriteAhead(mask func() *secret.Masker) call.Stage {
	return func(next call.Handler) call.Handler {
		return call.HandlerFunc(func(ctx context.Context, req *call.Request) (call.Result, error) {
			if req.Class > tool.Read {
				r, committed := describe(req, time.Now(), mask()), make(chan error, 1)
				r.Outcome = Started
				rec.add(entry{call: r, committed: committed})
				if err := <-committed; err != nil {
					return nil, call.Errorf(call.Unreachable, "%s was not run, because a write is recorded first and %w.", req.Name, err)
				}
				req.Trail.Record = r.ID
			}
			return next.Handle(ctx, req)
		})
	}
}
