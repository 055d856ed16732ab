package openapi

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/patchbay/patchbay/internal/dialect"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/internal/schema"
	"github.com/patchbay/patchbay/internal/servers/github/githubtest"
	"github.com/patchbay/patchbay/internal/testpeer"
	"github.com/patchbay/patchbay/tool/tooltest"
)

const expenses = "testdata/expenses.yaml"

// echo answers with the request as it came.
func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	fmt.Fprintf(w, "%s %s\n", r.Method, r.RequestURI)
	_ = r.Header.Write(w)
	fmt.Fprintf(w, "\n%s", body)
}

func listen(tb testing.TB, serve http.HandlerFunc) string {
	site := httptest.NewServer(serve)
	tb.Cleanup(site.Close)
	return site.URL
}

func save(tb testing.TB, content string) string {
	tb.Helper()
	name := filepath.Join(tb.TempDir(), "api")
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		tb.Fatal(err)
	}
	return name
}

// describing saves a description with one operation, op, given as the members of a YAML flow mapping.
func describing(tb testing.TB, route, fields string, schemas ...string) string {
	method, path, _ := strings.Cut(route, " ")
	return save(tb, fmt.Sprintf("openapi: 3.1.0\npaths: {%q: {%s: {operationId: op, %s}}}\ncomponents: {schemas: {%s}}",
		path, strings.ToLower(method), fields, strings.Join(schemas, ", ")))
}

// start loads a description. Calls go to [echo] unless opts has a BaseURL with a host.
func start(tb testing.TB, opts Options) *tooltest.Client {
	tb.Helper()
	if !strings.HasPrefix(opts.BaseURL, "http") {
		opts.BaseURL = listen(tb, echo) + opts.BaseURL
	}
	return load(tb, opts)
}

func load(tb testing.TB, opts Options) *tooltest.Client {
	tb.Helper()
	s, err := New(tb.Context(), opts)
	if err != nil {
		tb.Fatal(err)
	}
	return tooltest.New(tb, s)
}

// expect wants each text in the result or, where it starts with !, not in it.
// The result must be a failure if and only if the first text is "Error".
func expect(t *testing.T, got tooltest.Result, want ...string) {
	t.Helper()
	if got.IsError != (want[0] == "Error") {
		t.Errorf("isError is %t:\n%s", got.IsError, got.Text)
		return
	}
	for _, w := range want {
		if part, absent := strings.CutPrefix(w, "!"); strings.Contains(got.Text, part) == absent {
			t.Errorf("want %q in:\n%s", w, got.Text)
		}
	}
}

func refused(t *testing.T, opts Options, want string) {
	t.Helper()
	if _, err := New(t.Context(), opts); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("want %q in the error: %v", want, err)
	}
}

func definitions(c *tooltest.Client) (tools []rawjson.Object) {
	for _, definition := range rawjson.AsArray(rawjson.AsObject(c.Tools()).Get("tools")) {
		tools = append(tools, rawjson.AsObject(definition))
	}
	return tools
}

func toolNames(c *tooltest.Client) string {
	var names []string
	for _, definition := range definitions(c) {
		names = append(names, definition.Text("name"))
	}
	return strings.Join(names, " ")
}

func TestDefinitions(t *testing.T) {
	start(t, Options{Spec: expenses, Write: true}).Snapshot("testdata/tools.json")
}

func TestChoosingOperations(t *testing.T) {
	for want, opts := range map[string]Options{
		"listClaims getClaim get_policy":    {},
		"listClaims getClaim":               {Tags: []string{"Claims"}},
		"getClaim get_policy":               {Operations: []string{"get{claim,_policy}"}},
		"submitClaim get_policy":            {Tags: []string{"policy"}, Operations: []string{"submit*"}, Write: true},
		"listClaims getClaim withdrawClaim": {Operations: []string{"withdrawClaim", "getClaim", "listClaims"}, Write: true},
	} {
		opts.Spec = expenses
		if got := toolNames(start(t, opts)); got != want {
			t.Errorf("%+v gives %s", opts, got)
		}
	}
	refused(t, Options{Spec: expenses, Tags: []string{"clams"}}, "Did you mean claims?")
	refused(t, Options{Spec: expenses, Operations: []string{"submitClaim"}}, "write = true")
}

func TestNames(t *testing.T) {
	c := start(t, Options{Spec: save(t, `
openapi: 3.1.0
paths:
  /a: {get: {operationId: claims/list all}}
  /b: {get: {operationId: claims.list.all}}
  /c/{id}: {get: {operationId: 查询}}
  x-note: {get: {}}`)})
	if got := toolNames(c); got != "claims_list_all claims_list_all_2 get_c_id" {
		t.Errorf("the tools are %s", got)
	}
	expect(t, c.Call("claims_list_all_2", `{}`), "GET /b\n")
}

func TestGitHubsDescription(t *testing.T) {
	c := start(t, Options{
		Spec: testpeer.Env(t, "PATCHBAY_TEST_GITHUB_DESCRIPTION"), Write: true,
		BaseURL: listen(t, githubtest.New().ServeHTTP), Headers: map[string]string{"Authorization": "Bearer " + githubtest.Token},
	})
	tools := definitions(c)
	if len(tools) < 1000 {
		t.Errorf("there are only %d tools", len(tools))
	}
	for _, definition := range tools {
		name, input := definition.Text("name"), definition.Get("inputSchema")
		if err := schema.Compile(input).Err(); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if faults := dialect.All.Check(name, input); len(faults) > 0 {
			t.Errorf("%s: %v", name, faults)
		}
	}
	largest := slices.MaxFunc(tools, func(a, b rawjson.Object) int { return cmp.Compare(a.Size(), b.Size()) })
	t.Logf("%d tools in %d bytes; the largest is %s, with %d", len(tools), len(c.Tools()), largest.Text("name"), largest.Size())

	expect(t, c.Call("issues_create", `{"owner":"acme","repo":"app","title":"From the description","labels":["bug"]}`), `"number":286`)
	expect(t, c.Call("issues_list-for-repo", `{"owner":"acme","repo":"app","per_page":1}`), "From the description", `rel="next"`)
	expect(t, c.Call("repos_get-content", `{"owner":"acme","repo":"app","path":"src/main.go"}`), `"type":"file"`)
}

func BenchmarkLoad(b *testing.B) {
	run := func(name string, spec func(*testing.B) string) {
		b.Run(name, func(b *testing.B) {
			opts := Options{Spec: spec(b), BaseURL: "http://127.0.0.1", Write: true}
			b.ReportAllocs()
			for b.Loop() {
				load(b, opts)
			}
		})
	}
	run("github", func(b *testing.B) string { return testpeer.Env(b, "PATCHBAY_TEST_GITHUB_DESCRIPTION") })
	for _, n := range []int{1000, 10000} {
		run(fmt.Sprint("yaml-", n), func(b *testing.B) string {
			var paths, schemas strings.Builder
			for i := range n {
				fmt.Fprintf(&paths, "  /things%d/{id}: {put: {requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/T%[1]d'}}}}}}\n", i)
				fmt.Fprintf(&schemas, "    T%d: {type: object, properties: {name: {type: string}, next: {$ref: '#/components/schemas/T%[1]d'}}}\n", i)
			}
			return save(b, "openapi: 3.1.0\npaths:\n"+paths.String()+"components:\n  schemas:\n"+schemas.String())
		})
	}
}
