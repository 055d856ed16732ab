package openapi

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/tool/tooltest"
)

func TestDescriptionAsPeopleSaveIt(t *testing.T) {
	clean, err := os.ReadFile(expenses)
	if err != nil {
		t.Fatal(err)
	}
	asJSON, err := yamlToJSON(clean)
	if err != nil {
		t.Fatal(err)
	}
	want := string(start(t, Options{Spec: expenses, Write: true}).Tools())
	for _, original := range []string{strings.ReplaceAll(string(clean), "\r", ""), string(rawjson.Indent(asJSON))} {
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(original)
		for _, variant := range []string{original, "\ufeff" + original, "\n\n" + original, strings.ReplaceAll(original, "\n", "\r\n"), wide} {
			if got := string(start(t, Options{Spec: save(t, variant), Write: true}).Tools()); got != want {
				t.Errorf("%.40q gives %s", variant, got)
			}
		}
	}
}

func TestFaultyDescriptions(t *testing.T) {
	bomb := []byte("a0: &a0 [x, x]\n")
	for i := range 40 {
		bomb = fmt.Appendf(bomb, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for want, spec := range map[string]string{
		"has no spec":         "",
		"Check the path":      filepath.Join(t.TempDir(), "missing.yaml"),
		"not a file":          t.TempDir(),
		"it is empty":         save(t, ""),
		"not a page about it": save(t, "<!doctype html><title>Swagger UI</title>"),
		"Swagger 2.0":         save(t, `{"swagger":"2.0"}`),
		"line 3":              save(t, "openapi: 3.1.0\npaths:\n\t/a: {}"),
		`"/a" is there twice`: save(t, "openapi: 3.1.0\npaths:\n  /a: {get: {}}\n  /a: {post: {}}"),
		"aliases expand":      save(t, string(bomb)),
		"has no operations":   save(t, "openapi: 3.1.0"),
		"points to nothing":   describing(t, "GET /x", "parameters: [{$ref: '#/nothing'}]"),
		"into another file":   describing(t, "GET /x", "parameters: [{name: a, in: query, schema: {$ref: 'other.yaml#/A'}}]"),
		"only back to itself": describing(t, "GET /x", "parameters: [{$ref: '#/components/schemas/A'}]", "A: {$ref: '#/components/schemas/A'}"),
		"the server answered": listen(t, http.NotFound),
	} {
		refused(t, Options{Spec: spec, BaseURL: "http://127.0.0.1"}, want)
	}
	refused(t, Options{Spec: expenses, BaseURL: "localhost:8080"}, "base_url is not an http")
	refused(t, Options{Spec: describing(t, "GET /x", "")}, "Set base_url")
}

func TestServersOfTheDescription(t *testing.T) {
	host := strings.TrimPrefix(listen(t, echo), "http://")
	c := load(t, Options{Spec: save(t, fmt.Sprintf(`
openapi: 3.0.0
servers: [{url: "http://{host}/v1", variables: {host: {default: %q}}}]
paths:
  /a: {get: {}}
  /b: {get: {servers: [{url: "http://%[1]s/v2"}]}}`, host))})
	expect(t, c.Call("get_a", `{}`), "GET /v1/a\n")
	expect(t, c.Call("get_b", `{}`), "GET /v2/b\n")
}

func TestDescriptionAtAURL(t *testing.T) {
	key := map[string]string{"X-Key": "k1"}
	serving := func(server string, wantKey bool) string {
		return listen(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/spec" {
				echo(w, r)
				return
			}
			if strings.Contains(fmt.Sprint(r.Header), "k1") != wantKey {
				t.Errorf("the description was asked for with %v", r.Header)
			}
			fmt.Fprintf(w, "{openapi: 3.1.0, servers: [{url: %q}], paths: {/a: {get: {}}}}", server)
		})
	}
	relative, guarded := serving("/v1", false), serving("/v1", true)
	expect(t, load(t, Options{Spec: relative + "/spec", Headers: key}).Call("get_a", `{}`), "GET /v1/a\n", "X-Key: k1")
	expect(t, load(t, Options{Spec: guarded + "/spec", BaseURL: guarded, Headers: key}).Call("get_a", `{}`), "GET /a\n")
	expect(t, start(t, Options{Spec: relative + "/spec", Headers: key}).Call("get_a", `{}`), "X-Key: k1")

	redirecting := listen(t, http.RedirectHandler(relative+"/spec", http.StatusFound).ServeHTTP)
	refused(t, Options{Spec: serving(relative, false) + "/spec", Headers: key}, "to another host")
	refused(t, Options{Spec: redirecting + "/spec?key=k1", Headers: key}, "to another host")
	refused(t, Options{Spec: redirecting, BaseURL: redirecting, Headers: key}, "302")
}

func TestYAML(t *testing.T) {
	for in, want := range map[string]string{
		"[007, 2024-01-02, no, 1.10, 9007199254740993, True, ~, '1']": `["007","2024-01-02","no",1.10,9007199254740993,true,null,"1"]`,
		"{200: a, b: &x {c: 1, d: 2}, e: {<<: *x, d: 3}}":             `{"200":"a","b":{"c":1,"d":2},"e":{"d":3,"c":1}}`,
	} {
		if got, err := yamlToJSON([]byte(in)); err != nil || string(got) != want {
			t.Errorf("%s gives %s, %v", in, got, err)
		}
	}
}

func FuzzDescription(f *testing.F) {
	clean, _ := os.ReadFile(expenses)
	f.Add(string(clean))
	f.Add(`{"openapi":"3.1.0","paths":{"/{a}":{"$ref":"#/x/0"}},"x":[{"put":{"requestBody":{"content":{"*/*":{"schema":{"$ref":"#/x"}}}}}}]}`)
	f.Fuzz(func(t *testing.T, content string) {
		s, err := New(t.Context(), Options{Spec: save(t, content), BaseURL: "http://127.0.0.1", Write: true})
		if err == nil && !tooltest.New(t, s).Tools().IsValid(rawjson.Lenient) {
			t.Error("the list of tools is not JSON")
		}
	})
}
