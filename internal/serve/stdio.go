package serve

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/patchbay/patchbay/internal/wire"
)

const (
	// lastCalls is how long calls in flight may go on once a door has begun to close.
	lastCalls = 20 * time.Second
	// lastWrite is how long a client then has to read their responses.
	lastWrite = 2 * time.Second
	// maxSpares is more than one, since the next request often comes before the last one's goroutine is free.
	maxSpares = 8
	// unreadFor is how long one call may keep the client's next message from being read.
	unreadFor = time.Millisecond
)

// Stdio serves one client until its input ends or ctx is done. In the second
// case it leaves a read of in pending, since not every stdin can be interrupted,
// and likewise a write to a client that has stopped reading.
func (s *Server) Stdio(ctx context.Context, in io.Reader, out io.Writer) error {
	listening, stopListening := context.WithCancel(ctx)
	defer stopListening()
	terms, c := s.Terms, &stdioConn{
		lines: wire.NewLineReader(in), outbox: wire.NewOutbox(out), turn: make(chan struct{}), ended: make(chan error, 1),
	}
	terms.Door = "stdio"
	c.peer = s.newPeer(ctx, listening, terms, c.outbox.Send).takeCancellations()

	go c.takeTurns()
	var err error
	select {
	case err = <-c.ended:
		defer time.AfterFunc(lastCalls, c.peer.end).Stop()
	case <-c.outbox.Done():
		c.peer.end()
	case <-ctx.Done():
	}
	stopListening()
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	go func() {
		c.work.Wait()
		c.peer.end()
		c.outbox.Close()
	}()
	<-c.peer.ctx.Done()
	select {
	case <-c.outbox.Done():
	case <-time.After(lastWrite):
	}
	return err
}

// A stdioConn ignores the errors of its outbox, whose end is that of the connection.
type stdioConn struct {
	peer   *peer
	lines  *wire.LineReader
	outbox *wire.Outbox

	work      sync.WaitGroup
	answering atomic.Int32 // how much of it there is

	turn   chan struct{} // passes the reading of lines to a spare goroutine
	spares atomic.Int32  // how many of those wait
	ended  chan error    // why the input ended, or nil at its end

	mu     sync.Mutex
	closed bool
}

// takeTurns reads requests and answers them itself. Waking another thread takes as long
// as a small call, so it passes the reading on only if the answer is slow or has company.
func (c *stdioConn) takeTurns() {
	relief := time.AfterFunc(math.MaxInt64, c.passTurn)
	defer relief.Stop()
	for reading := true; reading || c.awaitTurn(); {
		answer, err := c.read()
		if answer == nil {
			c.ended <- err
			return
		}
		alone := c.answering.Add(1) == 1 && !c.lines.Buffered()
		if alone {
			relief.Reset(unreadFor)
		} else {
			c.passTurn()
		}
		answer()
		reading = alone && relief.Stop()
		c.answering.Add(-1)
		c.work.Done()
	}
}

func (c *stdioConn) passTurn() {
	select {
	case c.turn <- struct{}{}:
	default:
		go c.takeTurns()
	}
}

// awaitTurn keeps a goroutine as a spare, since a new one would have to grow its stack.
func (c *stdioConn) awaitTurn() bool {
	defer c.spares.Add(-1)
	if c.spares.Add(1) > maxSpares {
		return false
	}
	select {
	case <-c.turn:
		return true
	case <-c.peer.listening.Done():
		return false
	}
}

// read returns the next piece of work, or nil once the input has ended.
func (c *stdioConn) read() (answer func(), err error) {
	for answer == nil {
		line, err := c.lines.Next()
		switch {
		case errors.Is(err, wire.ErrTooLarge):
			m, _ := wire.Parse(line)
			_ = c.outbox.Send(refusal(m.ID, tooLarge()))
		case errors.Is(err, io.EOF):
			return nil, nil
		case err != nil:
			return nil, err
		default:
			// PowerShell begins what it pipes with a byte order mark.
			if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); len(line) > 0 {
				answer = c.receive(line)
			}
		}
	}
	return answer, nil
}

// receive takes in a line. It returns the work that is left, if any, which it has added to c.work.
func (c *stdioConn) receive(line []byte) (answer func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil
	}
	accept := func(m *wire.Message) *request { return c.peer.accept(c.peer.ctx, m, c.peer.send) }
	if items, batch := wire.Split(line); batch {
		requests, responses := acceptBatch(items, accept)
		answer = func() {
			if responses = append(responses, runAll(requests)...); len(responses) > 0 {
				_ = c.outbox.SendBatch(responses)
			}
		}
	} else if m, err := wire.Parse(line); err != nil {
		_ = c.outbox.Send(refusal(m.ID, err))
	} else if r := accept(m); r != nil {
		answer = func() {
			if response := r.run(); response != nil {
				_ = c.outbox.SendNow(response)
			}
		}
		if m.Method == wire.Listen { // it lasts as long as the client, and is no company for its calls
			c.work.Go(answer)
			return nil
		}
	}
	if answer != nil {
		c.work.Add(1)
	}
	return answer
}

func tooLarge() error {
	return wire.Errorf(wire.CodeInvalidRequest, "The request was not read: %v. Send less at once.", wire.ErrTooLarge)
}
