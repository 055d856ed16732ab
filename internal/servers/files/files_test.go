package files_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/servers/files"
	"github.com/patchbay/patchbay/tool"
	"github.com/patchbay/patchbay/tool/tooltest"
)

var update = flag.Bool("update", false, "rewrite the snapshots")

type (
	args = map[string]any
	// A tree maps paths to contents. "-> target" makes a link.
	tree = map[string]string
)

// A fixture is a server that may write to the folder "projects", which has neighbours.
type fixture struct {
	*tooltest.Client
	tb     testing.TB
	server *tool.Server
	root   string
}

func setup(tb testing.TB, content tree, configure ...func(*files.Options)) *fixture {
	tb.Helper()
	base, err := filepath.EvalSymlinks(tb.TempDir())
	must(tb, err)
	f := &fixture{tb: tb, root: filepath.Join(base, "projects")}
	must(tb, os.Mkdir(f.root, 0o755))
	for name, data := range content {
		f.put(name, data)
	}
	opts := files.Options{Roots: []string{f.root}, Write: true}
	for _, c := range configure {
		c(&opts)
	}
	f.server, err = files.New(opts)
	must(tb, err)
	f.Client = tooltest.New(tb, f.server)
	return f
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func (f *fixture) at(name string) string { return filepath.Join(f.root, name) }

func (f *fixture) put(name, data string) {
	f.tb.Helper()
	must(f.tb, os.MkdirAll(filepath.Dir(f.at(name)), 0o755))
	if target, isLink := strings.CutPrefix(data, "-> "); isLink {
		must(f.tb, os.Symlink(target, f.at(name)))
	} else {
		must(f.tb, os.WriteFile(f.at(name), []byte(data), 0o644))
	}
}

// holds checks a file's bytes on disk.
func (f *fixture) holds(name, want string) {
	f.tb.Helper()
	if got, err := os.ReadFile(f.at(name)); err != nil || string(got) != want {
		f.tb.Errorf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

func (f *fixture) lacks(name string) {
	f.tb.Helper()
	if _, err := os.Lstat(f.at(name)); err == nil {
		f.tb.Errorf("%s exists", name)
	}
}

func (f *fixture) ok(name string, in args) string {
	f.tb.Helper()
	result := f.Call(name, in)
	if result.IsError {
		f.tb.Fatalf("%s %v: %s", name, in, result.Text)
	}
	return result.Text
}

func (f *fixture) gives(name string, in args, want string) {
	f.tb.Helper()
	if got := f.ok(name, in); got != want {
		f.tb.Errorf("%s %v = %q, want %q", name, in, got, want)
	}
}

func (f *fixture) refuses(name string, in args, reasons ...string) {
	f.tb.Helper()
	result := f.Call(name, in)
	if !result.IsError {
		f.tb.Errorf("%s %v succeeded: %q", name, in, result.Text)
	}
	mentions(f.tb, result.Text, reasons...)
}

// handle makes a request as a gateway does, and returns the text of each block.
func (f *fixture) handle(req tool.Request, in args) (texts []string, isError bool) {
	f.tb.Helper()
	req.Method, req.Arguments = "tools/call", rawjson.Of(in)
	reply, err := f.server.Handle(f.tb.Context(), &req)
	must(f.tb, err)
	for _, block := range rawjson.AsArray(rawjson.Object(reply).Get("content")) {
		texts = append(texts, rawjson.AsObject(block).Text("text"))
	}
	return texts, rawjson.Object(reply).Bool("isError")
}

func mentions(tb testing.TB, got string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			tb.Errorf("%q does not mention %q", got, part)
		}
	}
}

func TestDefinitions(t *testing.T) {
	// The names, descriptions and input schemas of npm's server-filesystem 2026.8.31.
	const peerBytes = 7972
	got := setup(t, nil).Tools()
	if len(got) >= peerBytes {
		t.Errorf("the definitions have %d bytes, and the peer's %d", len(got), peerBytes)
	}
	must(t, got.Indent(jsontext.WithIndent("  ")))
	got = append(got, '\n')
	const snapshot = "testdata/tools.json"
	if *update {
		must(t, os.WriteFile(snapshot, got, 0o644))
	}
	want, err := os.ReadFile(snapshot)
	must(t, err)
	if !bytes.Equal(got, want) {
		t.Errorf("the definitions differ from %s. Run this test with -update, and review the change.", snapshot)
	}
}

func TestReadOnlyWithoutWrite(t *testing.T) {
	f := setup(t, nil, func(o *files.Options) { o.Write = false })
	tools := rawjson.AsArray(rawjson.AsObject(f.Tools()).Get("tools"))
	if len(tools) != 4 {
		t.Errorf("got %d tools, want read, list, find and search", len(tools))
	}
	for _, definition := range tools {
		if o := rawjson.AsObject(definition); !o.Object("annotations").Bool("readOnlyHint") {
			t.Errorf("%s is listed", o.Text("name"))
		}
	}
}

func TestBadOptions(t *testing.T) {
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Chdir(home)
	for reason, opts := range map[string]files.Options{
		"too broad":              {},
		"does not name a folder": {Roots: []string{""}},
		"is not a glob":          {Roots: []string{home}, Hide: []string{"[a"}},
	} {
		if _, err := files.New(opts); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("New(%+v) = %v, want %q", opts, err, reason)
		}
	}
}

func TestMissingRoot(t *testing.T) {
	f := setup(t, nil, func(o *files.Options) { o.Roots[0] += "-typo" })
	f.refuses("list", args{}, "does not exist", "`roots`")
	f.refuses("write", args{"path": "a", "content": ""}, "does not exist", "`roots`")
}
