package docs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patchbay/patchbay/tool"
	"github.com/patchbay/patchbay/tool/tooltest"
)

// A library is a folder of documents, and a server on it.
type library struct {
	tb     testing.TB
	root   string
	opts   Options
	server *tool.Server
	client *tooltest.Client
}

// newLibrary takes each file's name, then its content.
func newLibrary(tb testing.TB, files ...string) *library {
	l := &library{tb: tb, root: tb.TempDir()}
	l.opts = Options{Roots: []string{l.root}, CacheDir: filepath.Join(tb.TempDir(), "a cache #%")}
	for i := 0; i < len(files); i += 2 {
		l.write(files[i], files[i+1])
	}
	return l.restart()
}

// restart returns a new server with l's options, as a second process would be.
func (l *library) restart() *library {
	l.tb.Helper()
	server, err := New(l.opts)
	l.must(err)
	l.tb.Cleanup(func() { server.Close() })
	return &library{l.tb, l.root, l.opts, server, tooltest.New(l.tb, server)}
}

func (l *library) must(err error) {
	l.tb.Helper()
	if err != nil {
		l.tb.Fatal(err)
	}
}

func (l *library) path(name string) string { return filepath.Join(l.root, name) }

func (l *library) write(name, content string) {
	l.tb.Helper()
	l.must(os.MkdirAll(filepath.Dir(l.path(name)), 0o755))
	l.must(os.WriteFile(l.path(name), []byte(content), 0o644))
}

// search checks that the result has each of want, or lacks it if it starts with "!".
func (l *library) search(query string, want ...string) {
	l.tb.Helper()
	l.check(l.client.Call("search", map[string]string{"query": query}).Text, want...)
}

func (l *library) check(got string, want ...string) {
	l.tb.Helper()
	for _, w := range want {
		if part, lacks := strings.CutPrefix(w, "!"); strings.Contains(got, part) == lacks {
			l.tb.Errorf("want %q in:\n%s", w, got)
		}
	}
}
