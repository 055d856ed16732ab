package browser

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/testpeer"
	"github.com/patchbay/patchbay/tool"
)

// A site is the pages of testdata/site.txtar, and a browser server that may open them.
type site struct {
	url, other string
	trespasses atomic.Int32 // requests that reached the other server
	server     *tool.Server
}

func newSite(t *testing.T) *site {
	t.Helper()
	executable := testpeer.Program(t, "chromium")
	s := new(site)
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { s.trespasses.Add(1) }))
	t.Cleanup(other.Close)
	pages, err := txtar.ParseFile("testdata/site.txtar")
	if err != nil {
		t.Fatal(err)
	}
	mux := http.NewServeMux()
	for _, page := range pages.Files {
		mux.HandleFunc("/"+page.Name, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, strings.ReplaceAll(string(page.Data), "$OTHER", other.URL))
		})
	}
	mux.Handle("/redirect", http.RedirectHandler(other.URL+"/private", http.StatusFound))
	mux.HandleFunc("/hang", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL.Query()) })
	mux.HandleFunc("/download", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Disposition", "attachment") })
	allowed := httptest.NewServer(mux)
	t.Cleanup(allowed.Close)
	s.url, s.other = allowed.URL, other.URL
	s.server = newServer(t, Options{Allow: []string{allowed.URL}, Executable: executable, Write: true})
	return s
}

func newServer(t *testing.T, opts Options) *tool.Server {
	t.Helper()
	server, err := New(opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	return server
}

// A user is one client of a server.
type user struct {
	t       *testing.T
	server  *tool.Server
	session tool.Session
	text    string // of the last result
	image   []byte
}

type args map[string]any

func newUser(t *testing.T, server *tool.Server) *user {
	u := &user{t: t, server: server}
	t.Cleanup(func() { u.session.Close() })
	return u
}

// call calls a tool, and checks that the result has each of want, or lacks it if it starts with "!".
func (u *user) call(name string, in args, want ...string) {
	u.t.Helper()
	if err := u.try(u.t.Context(), name, in, want...); err != nil {
		u.t.Fatal(err)
	}
}

func (u *user) try(ctx context.Context, name string, in args, want ...string) error {
	data, err := u.server.Handle(ctx, &tool.Request{Method: "tools/call", Name: name, Arguments: rawjson.Of(in), Session: &u.session})
	var result struct {
		Content []struct {
			Text string `json:"text"`
			Data []byte `json:"data"`
		} `json:"content"`
	}
	if err != nil || json.Unmarshal(data.JSON(), &result) != nil {
		return errors.Join(err, fmt.Errorf("%s gave %s", name, data.JSON()))
	}
	u.text, u.image = result.Content[0].Text, result.Content[len(result.Content)-1].Data
	if len(want) == 0 {
		want = []string{"!Error: "}
	}
	for _, w := range want {
		if part, lacks := strings.CutPrefix(w, "!"); strings.Contains(u.text, part) == lacks {
			return fmt.Errorf("%s %v: want %q in:\n%s", name, in, w, u.text)
		}
	}
	return nil
}

// ref returns the number of the line of the last outline that starts with line.
func (u *user) ref(line string) int {
	u.t.Helper()
	match := regexp.MustCompile(`\[(\d+)\] ` + regexp.QuoteMeta(line)).FindStringSubmatch(u.text)
	if match == nil {
		u.t.Fatalf("no %s in:\n%s", line, u.text)
	}
	ref, _ := strconv.Atoi(match[1])
	return ref
}
