package wire

import (
	"errors"
	"io"
	"slices"
	"sync"
)

// maxBacklog is how much may wait for a peer that does not read.
const maxBacklog = 4 * MaxMessage

// The ways in which an [Outbox] ends, besides an error from its writer.
var (
	ErrClosed  = errors.New("the connection is closed")
	ErrBacklog = errors.New("the other side has stopped reading its messages")
)

// An Outbox writes messages as lines without making their senders wait. What
// arrives during one write goes out together in the next.
type Outbox struct {
	wake, done chan struct{}

	mu      sync.Mutex
	pending []byte
	err     error
}

// NewOutbox starts writing to w. The caller must close the outbox.
func NewOutbox(w io.Writer) *Outbox {
	o := &Outbox{wake: make(chan struct{}, 1), done: make(chan struct{})}
	go o.drain(w)
	return o
}

// Send queues m. After an error, nothing of m has been or will be written.
func (o *Outbox) Send(m *Message) error { return o.queue(m.Size(), m.Append) }

// SendBatch queues messages as one JSON array.
func (o *Outbox) SendBatch(messages []*Message) error {
	return o.queue(0, func(dst []byte) []byte { return AppendBatch(dst, messages) })
}

// AppendBatch appends messages as one JSON array.
func AppendBatch(dst []byte, messages []*Message) []byte {
	dst = append(dst, '[')
	for i, m := range messages {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = m.Append(dst)
	}
	return append(dst, ']')
}

func (o *Outbox) queue(size int, add func([]byte) []byte) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err == nil && len(o.pending) > maxBacklog {
		o.pending, o.err = nil, ErrBacklog
	}
	if o.err == nil {
		o.pending = append(add(slices.Grow(o.pending, size)), '\n')
	}
	o.signal()
	return o.err
}

func (o *Outbox) signal() {
	select {
	case o.wake <- struct{}{}:
	default:
	}
}

func (o *Outbox) drain(w io.Writer) {
	defer close(o.done)
	var out []byte
	for range o.wake {
		o.mu.Lock()
		out, o.pending = o.pending, out[:0]
		ended := o.err != nil
		o.mu.Unlock()
		if len(out) > 0 {
			if _, err := w.Write(out); err != nil {
				o.end(err)
				return
			}
		}
		if ended {
			return
		}
		if cap(out) > keptBuffer {
			out = nil
		}
	}
}

func (o *Outbox) end(err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err == nil {
		o.err = err
	}
	o.signal()
}

// Close takes no more messages. What is queued is still written; see [Outbox.Done].
func (o *Outbox) Close() { o.end(ErrClosed) }

// Done is closed when the outbox has written all that it ever will.
func (o *Outbox) Done() <-chan struct{} { return o.done }
