package openapi

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

func TestAnswers(t *testing.T) {
	for _, c := range []struct {
		status       int
		header, body string
		want         []string
	}{
		{200, "Content-Type: application/json", "{\n  \"id\": 9007199254740993, \"a\": \"<T>\"\n}", []string{`{"id":9007199254740993,"a":"<T>"}`}},
		{200, "Content-Type: text/plain; charset=gbk", "\xb1\xa8\xcf\xfa", []string{"报销"}},
		{200, "Content-Type: application/pdf", "%PDF\x00\xff", []string{"6 B of application/pdf"}},
		{200, `Link: </claims?page=2>; rel="next"`, "[]", []string{`Link: </claims?page=2>; rel="next"`}},
		{204, "", "", []string{"204 No Content"}},
		{304, "", "", []string{"304 Not Modified"}},
		{401, "", "", []string{"Error", "401", "`http_headers`", "!k1"}},
		{422, "", `{"error":"limit is too high"}`, []string{"Error", "GET /claims answered 422", "limit is too high"}},
		{429, "Retry-After: 30", "", []string{"Error", "Retry-After: 30"}},
		{503, "", "", []string{"Error", "Try again later"}},
		{200, "", strings.Repeat("a", maxResponseSize+1), []string{"Error", "larger than 32"}},
	} {
		base := listen(t, func(w http.ResponseWriter, _ *http.Request) {
			if name, value, ok := strings.Cut(c.header, ": "); ok {
				w.Header().Set(name, value)
			}
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		})
		expect(t, start(t, Options{Spec: expenses, BaseURL: base + "?key=k1"}).Call("listClaims", `{}`), c.want...)
	}
}

func TestImage(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\n"
	base := listen(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, png) })
	got := start(t, Options{Spec: expenses, BaseURL: base}).Call("get_policy", `{}`)
	if len(got.Binary) != 1 || got.Binary[0].MIMEType != "image/png" || string(got.Binary[0].Data) != png {
		t.Errorf("the result is %+v", got)
	}
}

func TestRedirects(t *testing.T) {
	elsewhere := listen(t, func(http.ResponseWriter, *http.Request) { t.Error("a call went to another host") })
	for _, c := range []struct {
		tool, args, to string
		status         int
		want           []string
	}{
		{"listClaims", `{}`, elsewhere, 302, []string{"Error", "was not followed", elsewhere}},
		{"submitClaim", `{"amount":1}`, elsewhere, 307, []string{"Error", "was not followed"}},
		{"listClaims", `{}`, "/claims", 302, []string{"Error", "was not followed"}},
		{"listClaims", `{}`, "/new", 301, []string{"GET /new\n", "X-Key: k1"}},
		{"submitClaim", `{"amount":1}`, "/new", 308, []string{"POST /new\n", `{"amount":1}`}},
		{"submitClaim", `{"amount":1}`, "/new", 301, []string{"Error", "may have been made"}},
		{"submitClaim", `{"amount":1}`, "/new", 303, []string{"303 See Other", "Location: /new"}},
	} {
		mux := http.NewServeMux()
		mux.HandleFunc("/new", echo)
		mux.Handle("/claims", http.RedirectHandler(c.to, c.status))
		client := start(t, Options{Spec: expenses, BaseURL: listen(t, mux.ServeHTTP), Headers: map[string]string{"X-Key": "k1"}, Write: true})
		expect(t, client.Call(c.tool, c.args), c.want...)
	}
}

func TestWriteIsNeverRepeated(t *testing.T) {
	var writes atomic.Int64
	base := listen(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			writes.Add(1)
			panic(http.ErrAbortHandler)
		}
	})
	c := start(t, Options{Spec: expenses, BaseURL: base + "?key=k1", Write: true})
	expect(t, c.Call("listClaims", `{}`), "200 OK") // Go retries more readily on a connection that it has used before.
	expect(t, c.Call("submitClaim", `{"amount":1}`), "Error", "may have been made", "!k1")
	if n := writes.Load(); n != 1 {
		t.Errorf("it was sent %d times", n)
	}
}
