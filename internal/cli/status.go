package cli

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/patchbay/patchbay/internal/term"
	"github.com/patchbay/patchbay/internal/text"
)

// slow is how long work goes on before a person is told what it is.
const slow = 500 * time.Millisecond

// A status is one line on a terminal that says what a command is waiting for.
type status struct {
	timer *time.Timer

	mu    sync.Mutex
	out   io.Writer // nil once cleared, or if there is no terminal
	drawn bool
}

// showStatus shows what, if the work turns out slow. The caller must clear the status before it prints.
func (a *app) showStatus(what string) *status {
	s := new(status)
	if term.Drawable(a.stderr) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.out, s.timer = a.stderr, time.AfterFunc(slow, func() { s.set(what + "…") })
	}
	return s
}

func (s *status) set(line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.out != nil {
		s.timer.Stop()
		columns, _ := term.Size(s.out)
		fmt.Fprint(s.out, "\r\x1b[K"+term.Fit(term.Safe(text.OneLine(line)), columns-1))
		s.drawn = true
	}
}

func (s *status) clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.out != nil && s.drawn {
		fmt.Fprint(s.out, "\r\x1b[K")
	}
	s.out = nil
}
