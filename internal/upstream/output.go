package upstream

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/text"
	"github.com/patchbay/patchbay/internal/wire"
)

const (
	keptLines     = 20
	keptLineChars = 1000
	maxLineBytes  = 64 << 10
)

// An output keeps the last of what a server printed beside its messages, masked.
// As a writer it takes a child's stderr.
type output struct {
	instance *instance

	mu            sync.Mutex
	partial       []byte
	stderr, stray []string
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for part := range bytes.Lines(p) {
		o.partial = append(o.partial, part[:min(len(part), maxLineBytes-len(o.partial))]...)
		if part[len(part)-1] == '\n' {
			o.endLine()
		}
	}
	return len(p), nil
}

// flush takes a last line that has no end.
func (o *output) flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.endLine()
}

func (o *output) endLine() {
	o.keep(&o.stderr, "", string(o.partial))
	o.partial = o.partial[:0]
}

// skipped takes a line of stdout that is not a message.
func (o *output) skipped(line []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.keep(&o.stray, "skipped on stdout: ", string(line[:min(len(line), maxLineBytes)]))
}

// note logs a line that is no evidence of why the server failed.
func (o *output) note(line string) { o.keep(new([]string), "", line) }

func (o *output) keep(tail *[]string, label, line string) {
	if line = strings.TrimRight(line, " \t\r\n"); line == "" {
		return
	}
	opts := o.instance.server.opts
	line = text.Clip(opts.Mask(strings.ToValidUTF8(line, "\uFFFD")), keptLineChars)
	*tail = append((*tail)[max(0, len(*tail)+1-keptLines):], line)
	if opts.Log != nil {
		opts.Log(o.instance.user, label+line)
	}
}

func (o *output) reset() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.stderr, o.stray = nil, nil
}

func (o *output) tails() (stderr, stray []string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.stderr), slices.Clone(o.stray)
}

// lastWords returns the output as the end of an error message, or "".
func (o *output) lastWords() string {
	switch stderr, stray := o.tails(); {
	case len(stderr) > 0:
		return "\nIts stderr ended with:\n  " + strings.Join(stderr, "\n  ")
	case len(stray) > 0:
		return "\nIts stdout ended with:\n  " + strings.Join(stray, "\n  ")
	}
	return ""
}

func logText(m *wire.Message) string { return rawjson.Plain(m.Params.Get("data")) }
