package serve

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/patchbay/patchbay/internal/wire"
)

const (
	// lastCalls is how long calls in flight may go on once a door has begun to close.
	lastCalls = 20 * time.Second
	// lastWrite is how long a client then has to read their responses.
	lastWrite = 2 * time.Second
)

// Stdio serves one client until its input ends or ctx is done. In the second
// case it leaves a read of in pending, since not every stdin can be interrupted.
func (s *Server) Stdio(ctx context.Context, in io.Reader, out io.Writer) error {
	listening, stopListening := context.WithCancel(ctx)
	defer stopListening()
	terms, c := s.Terms, &stdioConn{outbox: wire.NewOutbox(out)}
	terms.Door = "stdio"
	c.peer = s.newPeer(ctx, listening, terms, c.outbox.Send).takeCancellations()

	ended := make(chan error, 1)
	go func() { ended <- c.read(in) }()
	var err error
	select {
	case err = <-ended:
		defer time.AfterFunc(lastCalls, c.peer.end).Stop()
	case <-c.outbox.Done():
		c.peer.end()
	case <-ctx.Done():
	}
	stopListening()
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	c.work.Wait()
	c.peer.end()
	c.outbox.Close()
	select {
	case <-c.outbox.Done():
	case <-time.After(lastWrite):
	}
	return err
}

// A stdioConn ignores the errors of its outbox, whose end is that of the connection.
type stdioConn struct {
	peer   *peer
	outbox *wire.Outbox
	work   sync.WaitGroup

	mu     sync.Mutex
	closed bool
}

func (c *stdioConn) read(in io.Reader) error {
	lines := wire.NewLineReader(in)
	for {
		line, err := lines.Next()
		switch {
		case errors.Is(err, wire.ErrTooLarge):
			m, _ := wire.Parse(line)
			_ = c.outbox.Send(refusal(m.ID, tooLarge()))
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		default:
			// PowerShell begins what it pipes with a byte order mark.
			if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); len(line) > 0 {
				c.receive(line)
			}
		}
	}
}

func (c *stdioConn) receive(line []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return
	}
	p := c.peer
	if items, batch := wire.Split(line); batch {
		requests, faults := p.acceptBatch(p.ctx, items, p.send)
		c.work.Go(func() {
			if responses := append(faults, runAll(requests)...); len(responses) > 0 {
				_ = c.outbox.SendBatch(responses)
			}
		})
	} else if m, err := wire.Parse(line); err != nil {
		_ = c.outbox.Send(refusal(m.ID, err))
	} else if r := p.accept(p.ctx, m, p.send); r != nil {
		c.work.Go(func() {
			if response := r.run(); response != nil {
				_ = c.outbox.Send(response)
			}
		})
	}
}

func tooLarge() error {
	return wire.Errorf(wire.CodeInvalidRequest, "The request was not read: %v. Send less at once.", wire.ErrTooLarge)
}
