package github

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/servers/github/githubtest"
	"github.com/patchbay/patchbay/internal/testpeer"
)

// TestTrafficFitsGitHubsDescription holds both sides to what GitHub publishes:
// the requests of every tool, and the answers of the stand-in.
func TestTrafficFitsGitHubsDescription(t *testing.T) {
	d, api := readDescription(t), githubtest.New()
	f := start(t, Options{Write: true, Repos: []string{"acme/*", "other/tools"}}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(sent))
		answer := httptest.NewRecorder()
		api.ServeHTTP(answer, r)
		if err := d.checkExchange(r, sent, answer); err != nil {
			t.Errorf("%s %s: %v", r.Method, r.URL, err)
		}
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	}))
	small := fmt.Sprint(`"number":`, githubtest.SmallPull)
	f.ok("list_repos", `{}`)
	f.ok("list_issues", app(`"state":"all"`))
	f.ok("get_issue", app(`"number":1`))
	f.ok("list_pulls", in("other/tools", ""))
	f.ok("get_pull", app(small))
	f.ok("get_pull", app(small+`,"diff":"*"`))
	f.ok("get_pull", app(fmt.Sprint(`"diff":"*","number":`, githubtest.LargePull)))
	f.ok("read_file", app(`"path":"src","ref":"trunk"`))
	f.ok("read_file", app(`"path":"README.md"`))
	f.ok("read_file", app(`"path":"large.txt"`))
	f.ok("list_commits", app(`"path":"src","ref":"trunk"`))
	f.ok("search", `{"query":"crash"}`)
	f.ok("search", `{"query":"needle","kind":"code"}`)
	f.ok("create_issue", app(`"title":"a","body":"b","labels":["c"],"assignees":["d"]`))
	f.ok("update_issue", app(`"number":1,"state":"closed","reason":"not_planned","title":"a","labels":[]`))
	f.ok("add_comment", app(`"number":1,"body":"a"`))
	f.ok("create_pull", app(`"title":"a","head":"b","body":"c","draft":true`))
	f.fails("create_pull", app(`"title":"a","head":"b"`))
	f.fails("create_issue", app(`"title":""`))
	f.fails("get_issue", app(`"number":9999`))
}

type description struct {
	paths      rawjson.Object
	components map[string]rawjson.Value // by $ref
}

func readDescription(t *testing.T) *description {
	data, err := os.ReadFile(testpeer.Env(t, "PATCHBAY_TEST_GITHUB_DESCRIPTION"))
	if err != nil {
		t.Fatal(err)
	}
	root := rawjson.AsObject(data)
	d := &description{paths: root.Object("paths"), components: map[string]rawjson.Value{}}
	for _, kind := range root.Object("components") {
		for _, m := range rawjson.AsObject(kind.Value) {
			d.components["#/components/"+kind.Name+"/"+m.Name] = m.Value
		}
	}
	return d
}

func (d *description) resolve(v rawjson.Value) rawjson.Object {
	o := rawjson.AsObject(v)
	if o.Has("$ref") {
		return d.resolve(d.components[o.Text("$ref")])
	}
	return o
}

func (d *description) operation(r *http.Request) rawjson.Object {
	for _, path := range d.paths {
		if slices.EqualFunc(strings.Split(path.Name, "/"), strings.Split(r.URL.Path, "/"), func(want, got string) bool {
			return want == got || strings.HasPrefix(want, "{")
		}) {
			return rawjson.AsObject(path.Value).Object(strings.ToLower(r.Method))
		}
	}
	return nil
}

func (d *description) checkExchange(r *http.Request, sent []byte, answer *httptest.ResponseRecorder) error {
	op := d.operation(r)
	response := d.resolve(op.Object("responses").Get(strconv.Itoa(answer.Code)))
	if response == nil {
		return fmt.Errorf("no such operation answers %d", answer.Code)
	}
	for name := range r.URL.Query() {
		if !slices.ContainsFunc(rawjson.AsArray(op.Get("parameters")), func(p rawjson.Value) bool { return d.resolve(p).Text("name") == name }) {
			return fmt.Errorf("it has no parameter %s", name)
		}
	}
	schemaOf := func(holder rawjson.Object) rawjson.Value {
		return holder.Object("content").Object("application/json").Get("schema")
	}
	if len(sent) > 0 {
		if err := d.check(schemaOf(op.Object("requestBody")), sent); err != nil {
			return fmt.Errorf("request: %w", err)
		}
	}
	if !strings.HasPrefix(answer.Header().Get("Content-Type"), "application/json") {
		return nil
	}
	return d.check(schemaOf(response), answer.Body.Bytes())
}

// check wants every field of v to be described. Unlike a validator, it lets
// required fields be missing, since the stand-in sends only those that are read.
func (d *description) check(schema, v rawjson.Value) error {
	s := d.resolve(schema)
	if v.Kind() == 'n' && s.Bool("nullable") {
		return nil
	}
	if parts := rawjson.AsArray(s.Get("allOf")); len(parts) > 0 { // the first is the type, and the rest add to it
		return d.check(parts[0], v)
	}
	if choices := append(rawjson.AsArray(s.Get("oneOf")), rawjson.AsArray(s.Get("anyOf"))...); len(choices) > 0 {
		if !slices.ContainsFunc(choices, func(choice rawjson.Value) bool { return d.check(choice, v) == nil }) {
			return fmt.Errorf("%.80s fits no choice", v)
		}
		return nil
	}
	kinds := map[string]string{"object": "{", "array": "[", "string": `"`, "integer": "0", "boolean": "tf"}
	enum := rawjson.AsArray(s.Get("enum"))
	if !strings.ContainsRune(kinds[s.Text("type")], rune(v.Kind())) || enum != nil && !slices.ContainsFunc(enum, func(e rawjson.Value) bool { return bytes.Equal(e, v) }) {
		return fmt.Errorf("%.80s is not as described", v)
	}
	if items := rawjson.AsArray(v); len(items) > 0 { // the ends stand for the rest
		return errors.Join(d.check(s.Get("items"), items[0]), d.check(s.Get("items"), items[len(items)-1]))
	}
	properties := s.Object("properties")
	for _, m := range rawjson.AsObject(v) {
		if err := d.check(properties.Get(m.Name), m.Value); err != nil {
			return fmt.Errorf("%s: %w", m.Name, err)
		}
	}
	return nil
}
