package serve

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/patchbay/patchbay/internal/auth"
)

// readyWithin is how long the store has to answer a probe.
const readyWithin = 2 * time.Second

// operate answers a request for one of the paths beside MCP, and reports whether it was one.
func (d *httpDoor) operate(w http.ResponseWriter, r *http.Request) bool {
	switch path := r.URL.Path; {
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		return false
	case path == "/healthz":
		fmt.Fprintln(w, "ok")
	case path == "/readyz":
		d.ready(w, r)
	case path == "/metrics":
		if refusal := d.gate.CheckMetrics(r); refusal != nil {
			refusal.Write(w)
			break
		}
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		_, _ = w.Write(d.appendMetrics(nil)) // there is nobody left to tell
	case strings.HasPrefix(path, auth.MetadataPath):
		d.gate.Describe(w, r)
	default:
		return false
	}
	return true
}

// ready tells the cause of a failure only to the log, since anyone may ask.
func (d *httpDoor) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), readyWithin)
	defer cancel()
	err := d.server.Gateway.Store().Ping(ctx)
	if wasUnready := d.unready.Swap(err != nil); err != nil && !wasUnready {
		slog.Warn(fmt.Sprintf("not ready: %v", err))
	} else if err == nil && wasUnready {
		slog.Info("ready again")
	}
	switch {
	case d.sessions.listening.Err() != nil:
		http.Error(w, "shutting down", http.StatusServiceUnavailable)
	case err != nil:
		http.Error(w, "the store cannot be used", http.StatusServiceUnavailable)
	default:
		fmt.Fprintln(w, "ok")
	}
}
