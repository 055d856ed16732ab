package serve

import (
	"errors"
	"testing"

	"github.com/patchbay/patchbay/internal/wire"
)

func TestAFullMailboxKeepsTheOldestUntilItIsRead(t *testing.T) {
	box := newMailbox()
	for id := range int64(maxUnread + 1) {
		if err := box.put(&wire.Message{ID: wire.ID(id)}); errors.Is(err, errUnread) != (id == maxUnread) {
			t.Fatalf("message %d: %v", id, err)
		}
	}
	next, enough := int64(0), errors.New("enough")
	err := box.forward(t.Context(), func(m *wire.Message) error {
		if id := wire.Number(m.ID); id != next {
			t.Fatalf("got message %d, want %d", id, next)
		}
		if next++; next == maxUnread {
			return enough
		}
		return nil
	})
	if again := box.put(new(wire.Message)); !errors.Is(err, enough) || again != nil {
		t.Errorf("reading ended with %v, and the next message met %v", err, again)
	}
}
