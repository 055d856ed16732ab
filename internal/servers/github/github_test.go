package github

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/patchbay/patchbay/internal/lint"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/servers/github/githubtest"
	"github.com/patchbay/patchbay/tool"
	"github.com/patchbay/patchbay/tool/tooltest"
)

// A fixture is the server, connected to an API on loopback.
type fixture struct {
	*tooltest.Client
	t        *testing.T
	server   *tool.Server
	requests atomic.Int64
}

const noToken = " "

// start serves api, or the stand-in if it is nil. The token is the stand-in's unless opts has one.
func start(t *testing.T, opts Options, api http.Handler) *fixture {
	t.Helper()
	clearEnvironment(t)
	if api == nil {
		api = githubtest.New()
	}
	f := &fixture{t: t}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.requests.Add(1)
		api.ServeHTTP(w, r)
	}))
	t.Cleanup(site.Close)
	opts.APIURL, opts.Token = site.URL+opts.APIURL, cmp.Or(opts.Token, githubtest.Token)
	var err error
	if f.server, err = New(opts); err != nil {
		t.Fatal(err)
	}
	f.Client = tooltest.New(t, f.server)
	return f
}

func clearEnvironment(t *testing.T) {
	for _, name := range []string{"GITHUB_PERSONAL_ACCESS_TOKEN", "GITHUB_TOKEN", "GITHUB_API_URL"} {
		t.Setenv(name, "")
	}
}

// except serves the stand-in, but for the requests that match pattern.
func except(pattern string, serve http.HandlerFunc) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", githubtest.New())
	mux.Handle(pattern, serve)
	return mux
}

// in returns the arguments for a call in the named repository.
func in(name, more string) string {
	r := parseRepo(name)
	return fmt.Sprintf(`{"owner":%q,"repo":%q%s}`, r.Owner, r.Repo, flag(","+more, more != ""))
}

func app(more string) string { return in("acme/app", more) }

func (f *fixture) ok(name, args string, want ...string) string {
	f.t.Helper()
	return f.expect(false, name, args, want)
}

func (f *fixture) fails(name, args string, want ...string) {
	f.t.Helper()
	f.expect(true, name, args, want)
}

// expect wants each text in the result or, where it starts with !, not in it.
func (f *fixture) expect(isError bool, name, args string, want []string) string {
	f.t.Helper()
	got := f.Call(name, args)
	if got.IsError != isError {
		f.t.Errorf("%s %s: isError is %t:\n%.1000s", name, args, got.IsError, got.Text)
		return got.Text
	}
	for _, w := range want {
		if part, absent := strings.CutPrefix(w, "!"); strings.Contains(got.Text, part) == absent {
			f.t.Errorf("%s %s: want %q in:\n%.1000s", name, args, w, got.Text)
		}
	}
	return got.Text
}

func TestDefinitions(t *testing.T) {
	f := start(t, Options{Write: true}, nil)
	f.Snapshot("testdata/tools.json")
	tools := rawjson.AsArray(rawjson.AsObject(f.Tools()).Get("tools"))
	const budget = 6400
	if size := len(f.Tools()) + len(tools)*len("github_"); size > budget {
		t.Errorf("the definitions take %d bytes, over the budget of %d", size, budget)
	}
	for _, finding := range lint.Check("github", tools) {
		if finding.Rule != "generic-name" { // the gateway adds the server's name
			t.Errorf("%+v", finding)
		}
	}
	if list := string(start(t, Options{}, nil).Tools()); strings.Contains(list, `"readOnlyHint":false`) {
		t.Errorf("without write, the tools are %s", list)
	}
	if n := f.requests.Load(); n != 0 {
		t.Errorf("listing made %d requests", n)
	}
}

func TestCounts(t *testing.T) {
	f := start(t, Options{}, nil)
	f.ok("list_issues", app(""), "acme/app has 250 open issues, not counting pull requests.", "call again with page=2", "!Change")
	if n := f.requests.Load(); n != 4 {
		t.Errorf("three pages and a search took %d requests", n)
	}
	f.ok("list_issues", app(`"state":"closed"`), "has 5 closed issues", "#285 Mended (closed completed;", "!call again")
	f.ok("list_issues", app(`"state":"all"`), "has 255 issues")
	f.ok("list_issues", in("acme/secret", `"state":"closed"`), "has 0 closed issues")
	f.ok("list_issues", in("other/tools", ""), "has 1200 open issues", "page=2")
	f.ok("list_pulls", app(""), "has 30 open pull requests", "#280 Change 30 (open; by reporter; 2026-03-04; acme:change-30 into trunk)")
	f.ok("list_pulls", in("other/tools", ""), "has 130 open pull requests", "page=2")
	f.ok("list_pulls", in("other/tools", `"page":2`), "Change 1 ", "!call again")
}

func TestCountWhenSearchIsUnreliable(t *testing.T) {
	stale := start(t, Options{}, except("/search/issues", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"total_count":249,"incomplete_results":false,"items":[]}`)
	}))
	stale.ok("list_issues", app(""), "has 250 open issues")

	slow := start(t, Options{}, except("/search/issues", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"total_count":1100,"incomplete_results":true,"items":[]}`)
	}))
	slow.ok("list_issues", app(""), "has 250 open issues")
	slow.ok("list_issues", in("other/tools", ""), "could not be counted", "ran out of time", "!has 1")
	slow.ok("search", `{"query":"x"}`, "At least 1100 found")
}

func TestPagesHoldEveryIssueOnce(t *testing.T) {
	f := start(t, Options{}, nil)
	seen := map[string]int{}
	for next := []string{"", "1"}; next != nil; {
		text := f.ok("list_issues", app(`"page":`+next[1]))
		for _, number := range regexp.MustCompile(`(?m)^#\d+`).FindAllString(text, -1) {
			seen[number]++
		}
		next = regexp.MustCompile(`page=(\d+)`).FindStringSubmatch(text)
	}
	for n := 1; n <= 250; n++ {
		if times := seen[fmt.Sprint("#", n)]; times != 1 || len(seen) != 250 {
			t.Fatalf("issue %d is listed %d times, among %d", n, times, len(seen))
		}
	}
}

func TestIssueIsReturnedUnchanged(t *testing.T) {
	start(t, Options{}, nil).ok("get_issue", app(`"number":1`),
		"#1 Crash in List<T> (open; by reporter; 2026-03-04; labels bug; assigned to dev; 120 comments)",
		"\n"+githubtest.Body+"\n", "## Comments (120)", "Comment 120\n")
}

func TestPull(t *testing.T) {
	f := start(t, Options{}, nil)
	number := fmt.Sprint(`"number":`, githubtest.SmallPull)
	f.ok("get_pull", app(number), "2 files, +1 -0", "test (failure; 2 failed)", "lint (in_progress)", "deploy (success)",
		"CHANGES_REQUESTED)\nAdd a test.", "src/main.go:1)\nWhy main?", "logo.png (added; +0 -0)")
	f.ok("get_pull", app(number+`,"diff":"*"`), "diff --git a/src/main.go", "+package main")
	f.ok("get_pull", app(number+`,"diff":"logo.png"`), "no patch for this file")
	f.fails("get_pull", app(number+`,"diff":"src/mian.go"`), "Did you mean src/main.go?")

	partial := start(t, Options{}, except("/repos/acme/app/commits/{sha}/check-runs", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Accepted-GitHub-Permissions", "checks=read")
		githubtest.Refuse(w, http.StatusForbidden, "Resource not accessible by personal access token")
	}))
	partial.ok("get_pull", app(number), "Checks could not be read", "checks=read", "## Files (2)")
}

func TestLargeDiff(t *testing.T) {
	f := start(t, Options{}, nil)
	number := fmt.Sprint(`"number":`, githubtest.LargePull)
	if text := f.ok("get_pull", app(number), "## Files (400)", "gen/399.go", "diff set to a file's path"); len(text) > 24_000 {
		t.Errorf("the overview takes %d bytes", len(text))
	}
	f.ok("get_pull", app(number+`,"diff":"gen/399.go"`), "+const generated399", "!generated398")
	if text := f.ok("get_pull", app(number+`,"diff":"*"`)); len(text) < 2<<20 || strings.Count(text, "\n+const") != 400*200 {
		t.Errorf("the diff has %d bytes and %d lines", len(text), strings.Count(text, "\n+const"))
	}
}

func TestFilesAndCommits(t *testing.T) {
	f := start(t, Options{}, nil)
	for path, want := range map[string]string{
		"":               "README.md\ndocs/\nlarge.txt\nlogo.png\nsrc/\n",
		"/src/":          "main.go\n",
		"./README.md":    "# App\n",
		"docs/报销 #1?.md": "标准\r\n",
		"docs/a..b":      "dots\n",
		"large.txt":      strings.Repeat("a line\n", 200_000),
	} {
		if got := f.ok("read_file", app(fmt.Sprintf(`"path":%q`, path))); got != want {
			t.Errorf("%q holds %.100q", path, got)
		}
	}
	f.fails("read_file", app(`"path":"logo.png"`), "binary", "/blob/trunk/logo.png")
	f.fails("read_file", app(`"path":"README.md","ref":"main"`), "No commit found for the ref main", "!private")
	f.ok("list_commits", app(`"path":"src","ref":"trunk"`), "6dcb09b5b578 Add src/main.go (by dev; 2026-03-04)\n", "!README", "!It was missing")
	f.ok("list_repos", `{}`, "acme/secret (private; Go; 7 stars; pushed 2026-03-04)", "other/tools")
}

func TestSearch(t *testing.T) {
	f := start(t, Options{}, nil)
	f.ok("search", `{"query":"crash"}`, "3 found", "acme/app#1 Crash in List<T>", "other/tools#1")
	f.ok("search", `{"query":"repo:acme/app label:bug"}`, "1 found")
	f.ok("search", `{"query":"repo:acme/app","kind":"pulls","page":1}`, "30 found")
	f.ok("search", `{"query":"repo:other/tools is:pr"}`, "130 found", "page=2")
	f.ok("search", `{"query":"needle org:acme","kind":"code"}`, "2 found", "acme/app: src/main.go\n    package main // needle\n")
}

func TestWrites(t *testing.T) {
	f := start(t, Options{Write: true}, nil)
	body := string(rawjson.Quote(githubtest.Body))
	f.ok("create_issue", app(`"title":"New <T>","labels":["bug"],"body":`+body), "Created #286 New <T>", "https://github.com/acme/app/issues/286")
	f.ok("list_issues", app(""), "has 251 open issues")
	f.ok("add_comment", app(`"number":286,"body":"谢谢"`), "#issuecomment-")
	f.ok("update_issue", app(`"number":286,"state":"closed","reason":"not_planned"`), "closed not_planned", "labels bug")
	f.ok("get_issue", app(`"number":286`), githubtest.Body, "谢谢")
	f.ok("update_issue", app(`"number":286,"labels":[],"body":""`), "New <T>", "!labels")
	f.ok("get_issue", app(`"number":286`), "!List<T>")
	f.fails("update_issue", app(`"number":286`), "nothing to change")
	f.fails("create_issue", app(`"title":""`), "422", "title is missing_field")
	f.ok("create_pull", app(`"title":"Mend","head":"mend","draft":true`), "Opened #287 Mend (open; draft;", "acme:mend into trunk")
	f.fails("create_pull", app(`"title":"Mend","head":"mend"`), "A pull request already exists")
}

func TestPreview(t *testing.T) {
	f := start(t, Options{Write: true}, nil)
	for change, want := range map[string]tool.Class{`"state":"closed"`: tool.Write, `"body":""`: 0, `"labels":[]`: 0} {
		effect := f.server.Preview(t.Context(), "update_issue", rawjson.Value(in("ACME/App", `"number":1,`+change)))
		if effect.Class != want || effect.Resolved["owner"][0] != "acme" {
			t.Errorf("%s: %+v", change, effect)
		}
	}
}
