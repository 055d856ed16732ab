package weburl_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/patchbay/patchbay/internal/weburl"
)

func TestParse(t *testing.T) {
	for address, want := range map[string]bool{
		"http://localhost:8080/v1": true, "HTTPS://localhost": true,
		"localhost:8080": false, "http://": false, "ftp://localhost": false, "http://[": false, `C:\api.yaml`: false,
	} {
		if got := weburl.Parse(address) != nil; got != want {
			t.Errorf("%s: accepted is %v", address, got)
		}
	}
}

func TestSafeRedirect(t *testing.T) {
	first := &http.Request{Method: http.MethodPost, URL: weburl.Parse("https://localhost:1/a")}
	for _, c := range []struct {
		method, to string
		earlier    int
		want       bool
	}{
		{http.MethodPost, "https://LOCALHOST:1/b", 5, true},
		{http.MethodPost, "https://localhost:1/b", 6, false},
		{http.MethodGet, "https://localhost:1/b", 1, false},
		{http.MethodPost, "https://localhost:2/a", 1, false},
		{http.MethodPost, "http://localhost:1/a", 1, false},
	} {
		next := &http.Request{Method: c.method, URL: weburl.Parse(c.to)}
		if got := weburl.SafeRedirect(next, slices.Repeat([]*http.Request{first}, c.earlier)); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
