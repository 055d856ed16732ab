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
	errBacklog = errors.New("the other side has stopped reading its messages")
)

// An Outbox writes messages as lines without making their senders wait. What
// arrives during one write goes out together in the next.
type Outbox struct {
	w          io.Writer
	wake, done chan struct{}

	// writing is held from taking what is pending until it is written. It guards out.
	writing sync.Mutex
	out     []byte

	mu      sync.Mutex
	pending []byte
	err     error
}

// NewOutbox starts writing to w. The caller must close the outbox.
func NewOutbox(w io.Writer) *Outbox {
	o := &Outbox{w: w, wake: make(chan struct{}, 1), done: make(chan struct{})}
	go o.drain()
	return o
}

// Send queues m. After an error, nothing of m has been or will be written.
func (o *Outbox) Send(m *Message) error {
	defer o.signal()
	return o.queue(m.Size(), m.Append)
}

// SendNow is [Outbox.Send] for a sender that may wait. Unless a write is under
// way it writes by itself, which saves waking a thread.
func (o *Outbox) SendNow(m *Message) error {
	err := o.queue(m.Size(), m.Append)
	if o.writing.TryLock() {
		defer o.writing.Unlock()
		if o.flush() {
			return err
		}
	}
	o.signal()
	return err
}

// SendBatch queues messages as one JSON array.
func (o *Outbox) SendBatch(messages []*Message) error {
	defer o.signal()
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
		o.pending, o.err = nil, errBacklog
	}
	if o.err == nil {
		o.pending = append(add(slices.Grow(o.pending, size)), '\n')
	}
	return o.err
}

func (o *Outbox) signal() {
	select {
	case o.wake <- struct{}{}:
	default:
	}
}

func (o *Outbox) drain() {
	defer close(o.done)
	for open := true; open; {
		<-o.wake
		o.writing.Lock()
		open = o.flush()
		o.writing.Unlock()
	}
}

// flush writes what is pending, and reports whether more may follow.
func (o *Outbox) flush() bool {
	o.mu.Lock()
	o.out, o.pending = o.pending, o.out[:0]
	open := o.err == nil
	o.mu.Unlock()
	if len(o.out) > 0 {
		if _, err := o.w.Write(o.out); err != nil {
			o.end(err)
			return false
		}
	}
	if cap(o.out) > keptBuffer {
		o.out = nil
	}
	return open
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
