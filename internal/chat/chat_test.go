package chat_test

import (
	"strings"
	"testing"

	"github.com/patchbay/patchbay/internal/agent"
	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/chat"
)

func TestPlayNamesTheLimitOfALine(t *testing.T) {
	err := new(chat.Chat).Play(t.Context(), strings.NewReader(strings.Repeat("a", agent.MaxInput+1)))
	if call.KindOf(err) != call.Invalid || !strings.Contains(err.Error(), "over 8 MiB") {
		t.Errorf("got %v", err)
	}
}
