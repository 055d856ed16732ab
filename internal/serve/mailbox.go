package serve

import (
	"context"
	"errors"
	"sync"

	"github.com/patchbay/patchbay/internal/wire"
)

// maxUnread is how many messages wait for a client that is not reading. Later ones are dropped.
const maxUnread = 1024

var errUnread = errors.New("the client is not reading its notifications")

// A mailbox keeps messages for a stream, so that whoever sends them never waits for a client.
type mailbox struct {
	wake chan struct{}

	mu     sync.Mutex
	unread []*wire.Message
}

func newMailbox() *mailbox { return &mailbox{wake: make(chan struct{}, 1)} }

func (b *mailbox) put(m *wire.Message) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.unread) >= maxUnread {
		return errUnread
	}
	b.unread = append(b.unread, m)
	select {
	case b.wake <- struct{}{}:
	default:
	}
	return nil
}

// forward sends each message on, until that fails or ctx is done.
func (b *mailbox) forward(ctx context.Context, send sender) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-b.wake:
		}
		b.mu.Lock()
		messages := b.unread
		b.unread = nil
		b.mu.Unlock()
		for _, m := range messages {
			if err := send(m); err != nil {
				return err
			}
		}
	}
}
