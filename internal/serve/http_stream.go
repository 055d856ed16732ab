package serve

import (
	"bytes"
	"context"
	"net"
	"net/http"
)

// stream sends a session what belongs to no request. Most such streams are
// silent for hours, so it takes the connection away from net/http, whose buffers
// and stacks are several times all else that a session needs.
func (x *exchange) stream() {
	if !x.joinSession(nil) {
		return
	}
	streams := &x.door.streams
	streams.Add(1)
	defer streams.Done()
	conn, _, err := http.NewResponseController(x.w).Hijack()
	if err != nil { // in HTTP/2 the connection is not this request's alone
		x.follow()
		return
	}
	ctx, hangUp := context.WithCancel(x.session.listening)
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	bare := &exchange{door: x.door, r: x.r.WithContext(ctx), session: x.session, w: &bareReply{Conn: conn, header: http.Header{}}}
	x.session = nil
	streams.Go(func() {
		defer hangUp()
		_, _ = conn.Read(make([]byte, 1)) // it returns when the client leaves
	})
	streams.Go(func() {
		defer bare.finish()
		defer hangUp()
		bare.follow()
	})
}

// follow writes the session's stream until it ends. A second stream takes over from the first.
func (x *exchange) follow() {
	ctx, stop := context.WithCancel(x.r.Context())
	defer stop()
	x.dismiss = stop
	defer context.AfterFunc(x.session.ctx, stop)()
	defer context.AfterFunc(x.session.listening, stop)()
	if old := x.session.stopStream.Swap(&stop); old != nil {
		(*old)()
	}
	defer x.session.stopStream.CompareAndSwap(&stop, nil)
	if x.writeEvent(nil) == nil {
		_ = x.session.inbox.forward(ctx, x.send) // the client opens another
	}
}

// A bareReply is a response with status 200 and no buffer, whose body ends with its connection.
type bareReply struct {
	net.Conn
	// header is nil once it has been sent.
	header http.Header
}

func (b *bareReply) Header() http.Header { return b.header }
func (b *bareReply) WriteHeader(int)     {}
func (b *bareReply) Flush()              {}

func (b *bareReply) Write(p []byte) (int, error) {
	if b.header == nil {
		return b.Conn.Write(p)
	}
	start := bytes.NewBufferString("HTTP/1.1 200 OK\r\nConnection: close\r\n")
	_ = b.header.Write(start) // a buffer takes anything
	start.WriteString("\r\n")
	start.Write(p)
	b.header = nil
	if _, err := start.WriteTo(b.Conn); err != nil {
		return 0, err
	}
	return len(p), nil
}
