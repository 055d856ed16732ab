package serve

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/wire"
)

const (
	// keepAlive is the longest silence on a stream, which proxies would otherwise close.
	keepAlive = 25 * time.Second
	// readWithin is how long a client has to take one message.
	readWithin = 2 * time.Minute
	// A body of up to smallBody bytes fits a socket's buffer, so writing it never waits.
	smallBody = 16 << 10
)

var errNoStream = errors.New("the client takes no event stream")

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// An exchange is one HTTP request. Its reply is plain JSON, unless something
// must reach the client before the response: then it is an event stream.
type exchange struct {
	door    *httpDoor
	r       *http.Request
	caller  call.Caller
	session *session
	// dismiss ends a stream that has no end of its own. Such a stream lasts only while its token is good.
	dismiss func()

	mu sync.Mutex
	w  http.ResponseWriter
	// heartbeat is set once the reply has become a stream.
	heartbeat *time.Timer
	finished  bool
}

func (x *exchange) finish() {
	x.mu.Lock()
	if x.finished = true; x.heartbeat != nil {
		x.heartbeat.Stop()
	}
	x.mu.Unlock()
	if x.session != nil {
		x.door.sessions.leave(x.session)
	}
}

// send is the [sender] of what comes before the response.
func (x *exchange) send(m *wire.Message) error {
	if accepted := strings.Join(x.r.Header.Values("Accept"), ","); !strings.Contains(accepted, "text/event-stream") && !strings.Contains(accepted, "*/*") {
		return errNoStream
	}
	return x.writeEvent(m)
}

// writeEvent writes m or, if that is nil, a comment.
func (x *exchange) writeEvent(m *wire.Message) error {
	event := []byte(":\n\n")
	if m != nil {
		event = wire.AppendEvent(make([]byte, 0, m.Size()+32), m)
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.finished {
		return wire.ErrClosed
	}
	if x.dismiss != nil {
		if _, refusal := x.door.gate.Check(x.r); refusal != nil {
			x.dismiss()
			return wire.ErrClosed
		}
	}
	if x.heartbeat == nil {
		header := x.w.Header()
		header.Set("Content-Type", "text/event-stream")
		header.Set("Cache-Control", "no-store")
		header.Set("X-Accel-Buffering", "no")
		x.heartbeat = time.AfterFunc(keepAlive, func() { _ = x.writeEvent(nil) }) // a failure ends the request's context
	}
	x.heartbeat.Reset(keepAlive)
	control := http.NewResponseController(x.w)
	_ = control.SetWriteDeadline(time.Now().Add(readWithin))
	if _, err := x.w.Write(event); err != nil {
		return err
	}
	return control.Flush()
}

// writeJSON writes the whole reply, unless that has become a stream.
func (x *exchange) writeJSON(status, size int, appendBody func([]byte) []byte) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.heartbeat != nil {
		return false
	}
	x.finished = true
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = appendBody(slices.Grow((*buffer)[:0], size))
	header := x.w.Header()
	header["Content-Type"], header["Content-Length"] = []string{"application/json"}, []string{strconv.Itoa(len(*buffer))}
	if len(*buffer) > smallBody {
		_ = http.NewResponseController(x.w).SetWriteDeadline(time.Now().Add(readWithin))
	}
	x.w.WriteHeader(status)
	_, _ = x.w.Write(*buffer) // there is nobody left to tell
	return true
}

func (x *exchange) refuse(status int, id rawjson.Value, err error) {
	x.writeJSON(status, 0, refusal(id, err).Append)
}

// respond ends the reply. m is nil for a request that was cancelled.
func (x *exchange) respond(m *wire.Message, stateless bool) {
	status := http.StatusOK
	if m != nil && m.Error != nil {
		if status = statusOf(m.Error, stateless); status == http.StatusTooManyRequests {
			x.w.Header().Set("Retry-After", "1")
			x.door.metrics.answered(status)
		}
	}
	if m == nil || !x.writeJSON(status, m.Size(), m.Append) {
		_ = x.writeEvent(m) // there is nobody left to tell
	}
}

func (x *exchange) respondBatch(responses []*wire.Message) {
	if len(responses) == 0 && x.heartbeat == nil {
		x.w.WriteHeader(http.StatusAccepted)
	} else if !x.writeJSON(http.StatusOK, 0, func(dst []byte) []byte { return wire.AppendBatch(dst, responses) }) {
		for _, m := range responses {
			_ = x.writeEvent(m) // likewise
		}
	}
}

func statusOf(err *wire.Error, stateless bool) int {
	switch {
	case err.Code == wire.CodeBusy:
		return http.StatusTooManyRequests
	case !stateless:
		return http.StatusOK
	case err.Code == wire.CodeMethodNotFound:
		return http.StatusNotFound
	case err.Code == wire.CodeInvalidParams, err.Code == wire.CodeHeaderMismatch, err.Code == wire.CodeMissingCapability, err.Code == wire.CodeUnsupportedVersion:
		return http.StatusBadRequest
	}
	return http.StatusOK
}
