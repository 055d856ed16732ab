package openapi

import (
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/patchbay/patchbay/internal/rawjson"
)

// TestStyles follows the table of style examples in OpenAPI 3.1.1.
func TestStyles(t *testing.T) {
	values := []string{`"blue"`, `["blue","black"]`, `{"R":100,"G":200}`}
	for parameter, want := range map[string][3]string{
		"in: path":                                    {"/x/blue", "/x/blue,black", "/x/R,100,G,200"},
		"in: path, explode: true":                     {"/x/blue", "/x/blue,black", "/x/R=100,G=200"},
		"in: path, style: label":                      {"/x/.blue", "/x/.blue,black", "/x/.R,100,G,200"},
		"in: path, style: label, explode: true":       {"/x/.blue", "/x/.blue.black", "/x/.R=100.G=200"},
		"in: path, style: matrix":                     {"/x/;c=blue", "/x/;c=blue,black", "/x/;c=R,100,G,200"},
		"in: path, style: matrix, explode: true":      {"/x/;c=blue", "/x/;c=blue;c=black", "/x/;R=100;G=200"},
		"in: query":                                   {"?c=blue", "?c=blue&c=black", "?R=100&G=200"},
		"in: query, explode: false":                   {"?c=blue", "?c=blue,black", "?c=R,100,G,200"},
		"in: query, style: spaceDelimited":            {"?c=blue", "?c=blue%20black", "?c=R%20100%20G%20200"},
		"in: query, style: pipeDelimited":             {"?c=blue", "?c=blue%7Cblack", "?c=R%7C100%7CG%7C200"},
		"in: query, style: deepObject, explode: true": {"?c=blue", "?c%5B0%5D=blue&c%5B1%5D=black", "?c%5BR%5D=100&c%5BG%5D=200"},
		"in: query, content: {application/json: {}}":  {"?c=%22blue%22", "?c=%5B%22blue%22%2C%22black%22%5D", "?c=%7B%22R%22%3A100%2C%22G%22%3A200%7D"},
		"in: header":                                  {"C: blue\r", "C: blue,black\r", "C: R,100,G,200\r"},
		"in: header, explode: true":                   {"C: blue\r", "C: blue,black\r", "C: R=100,G=200\r"},
		"in: cookie, explode: false":                  {"Cookie: c=blue\r", "Cookie: c=blue,black\r", "Cookie: c=R,100,G,200\r"},
	} {
		t.Run(parameter, func(t *testing.T) {
			route := "GET /x"
			if strings.HasPrefix(parameter, "in: path") {
				route += "/{c}"
			}
			c := start(t, Options{Spec: describing(t, route, "parameters: [{name: c, "+parameter+"}]")})
			for i, value := range values {
				expect(t, c.Call("op", `{"c":`+value+`}`), want[i]+"\n")
			}
		})
	}
}

func TestValuesArriveAsGiven(t *testing.T) {
	c := start(t, Options{Spec: expenses, BaseURL: "/v1/", Write: true})
	expect(t, c.Call("getClaim", `{"id":9007199254740993}`), "GET /v1/claims/9007199254740993\n")
	expect(t, c.Call("getClaim", `{"id":7.0}`), "GET /v1/claims/7\n")
	expect(t, c.Call("listClaims", `{}`), "GET /v1/claims\n")
	expect(t, c.Call("listClaims", `{"limit":"5"}`), "GET /v1/claims?limit=5\n")
	expect(t, c.Call("submitClaim", `{"amount":0.10,"note":null}`), "Content-Type: application/json\r", "\n"+`{"amount":0.10,"note":null}`)
	expect(t, c.Call("submitClaim", `{"amount":0}`), "Error", "amount")
	expect(t, c.Call("listClaims", `{"state":"open"}`), "Error", "state")

	c = start(t, Options{Spec: describing(t, "GET /报销 单/{id}", "parameters: [{name: q, in: query, allowReserved: true}]")})
	expect(t, c.Call("op", `{"id":"a/b","q":"x/y:z&admin=1#"}`), "GET /%E6%8A%A5%E9%94%80%20%E5%8D%95/a%2Fb?q=x/y:z%26admin%3D1%23\n")
}

func TestArgumentsThatNeedAnotherName(t *testing.T) {
	c := start(t, Options{Write: true, Spec: describing(t, "PUT /x/{id}",
		`parameters: [{name: "page[size]", in: query}], requestBody: {content: {application/json: {schema: {properties: {id: {}, 金额: {}, 事由: {}}}}}}`)})
	expect(t, c.Call("op", `{"id":"a","page_size":2,"body_id":"b","argument":3,"argument_2":"c"}`), "PUT /x/a?page%5Bsize%5D=2\n", `{"id":"b","金额":3,"事由":"c"}`)
	if list := string(c.Tools()); !strings.Contains(list, `"argument_2":{"description":"Sent as 事由."}`) {
		t.Errorf("the model is not told what the arguments are: %s", list)
	}
}

func TestBodies(t *testing.T) {
	for _, c := range []struct{ content, args, contentType, want string }{
		{"application/json: {schema: {type: array}}", `{"body":[1]}`, "application/json", "[1]"},
		{"application/json: {schema: {properties: {a: {}}}}", `{}`, "application/json", "{}"},
		{"application/json: {schema: {allOf: [{properties: {a: {}}}, {properties: {b: {}}}]}}", `{"a":1,"b":2}`, "application/json", `{"a":1,"b":2}`},
		{"application/merge-patch+json: {schema: {properties: {a: {}}, additionalProperties: true}}", `{"body":{"b":null}}`, "application/merge-patch+json", `{"b":null}`},
		{"'*/*': {schema: {properties: {a: {}}}}", `{"a":1}`, "application/json", `{"a":1}`},
		{"text/csv: {}", `{"body":"a,汉\n"}`, "text/csv", "a,汉\n"},
		{"application/octet-stream: {}", `{"body":"data:;base64,aGk="}`, binaryType, "hi"},
		{
			formType + ": {schema: {properties: {a: {}, b: {}, c: {}, d: {}}}, encoding: {d: {style: deepObject}}}",
			`{"a":"x&y z","b":[1,2],"c":{"k":1},"d":{"k":1}}`, formType, "a=x%26y%20z&b=1&b=2&c=%7B%22k%22%3A1%7D&d%5Bk%5D=1",
		},
	} {
		client := start(t, Options{Write: true, Spec: describing(t, "POST /x", "requestBody: {required: true, content: {"+c.content+"}}")})
		expect(t, client.Call("op", c.args), "Content-Type: "+c.contentType+"\r", "\r\n\n"+c.want)
	}
}

func TestMultipart(t *testing.T) {
	base := listen(t, func(w http.ResponseWriter, r *http.Request) {
		parts, _ := r.MultipartReader()
		for part, err := parts.NextPart(); err == nil; part, err = parts.NextPart() {
			describePart(w, part)
		}
	})
	c := start(t, Options{BaseURL: base, Write: true, Spec: describing(t, "POST /x", `requestBody: {content: {multipart/form-data: {
		schema: {properties: {note: {}, meta: {}, scans: {type: array, items: {type: string, format: binary}}}}, encoding: {scans: {contentType: "image/png, image/jpeg"}}}}}`)})
	expect(t, c.Call("op", `{"note":"汉","meta":{"a":1},"scans":["data:;base64,AP8=","text"]}`),
		`note,,,"汉"`, `meta,,application/json,"{\"a\":1}"`, `scans,scans,image/png,"\x00\xff"`, `scans,scans,image/png,"text"`)
	expect(t, c.Call("op", `{"scans":["data:;base64,%"]}`), "Error", "not base64")
}

func describePart(w io.Writer, part *multipart.Part) {
	data, _ := io.ReadAll(part)
	fmt.Fprintf(w, "%s,%s,%s,%q\n", part.FormName(), part.FileName(), part.Header.Get("Content-Type"), data)
}

func TestArgumentsStayInTheirPlace(t *testing.T) {
	c := start(t, Options{BaseURL: "/v1", Spec: describing(t, "GET /x/{id}/y", "parameters: [{name: q, in: query, schema: {type: string}}]")})
	for _, id := range []string{"", ".", "..", "../admin", `..\admin`, "a/../..", "..;x", "/"} {
		expect(t, c.Call("op", map[string]string{"id": id}), "Error", `"id" cannot be sent`)
	}
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{"a", ".", "/", `\`, "%", "%2e", "?", "#", "&", "=", "+", " ", "@", ":", ";", "{id}", "汉", "\r\n"}))
	rapid.Check(t, func(t *rapid.T) {
		id, q := "a"+strings.Join(pieces.Draw(t, "id"), ""), strings.Join(pieces.Draw(t, "q"), "")
		got := c.Call("op", map[string]string{"id": id, "q": q})
		if got.IsError && strings.Contains(id, ".") {
			return
		}
		sent, err := url.ParseRequestURI(strings.Fields(got.Text)[1])
		if err != nil {
			t.Fatal(got.Text)
		}
		if sent.Path != "/v1/x/"+id+"/y" || strings.Count(sent.EscapedPath(), "/") != 4 || sent.Query().Encode() != (url.Values{"q": {q}}).Encode() {
			t.Fatalf("it was sent as %s", sent)
		}
	})
}

func TestArgumentsCannotReplaceTheConfig(t *testing.T) {
	c := start(t, Options{
		BaseURL: "?key=k1", Headers: map[string]string{"x-tenant": "acme", "Cookie": "session=s1"},
		Spec: describing(t, "GET /x", `parameters: [{name: X-Tenant, in: header}, {name: Host, in: header}, {name: key, in: query}, {name: session, in: cookie},
			{name: X-Note, in: header}, {name: filter, in: query}, {name: theme, in: cookie}]`),
	})
	var open []string
	for _, property := range definitions(c)[0].Object("inputSchema").Object("properties") {
		open = append(open, property.Name)
	}
	if got := string(rawjson.Of(open)); got != `["X-Note","filter","theme"]` {
		t.Errorf("the arguments are %s", got)
	}
	expect(t, c.Call("op", `{"theme":"a; session=s2"}`), "GET /x?key=k1\n", "X-Tenant: acme\r", "Cookie: session=s1; theme=a%3B%20session%3Ds2\r")
	expect(t, c.Call("op", `{"filter":{"key":"k2"}}`), "Error", "would replace another parameter")
	expect(t, c.Call("op", `{"theme":{"session":"s2"}}`), "Error", "would replace another parameter")
	expect(t, c.Call("op", `{"X-Note":"a\r\nX-Tenant: other"}`), "Error", "line break")
}
