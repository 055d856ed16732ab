package embed_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/embed"
)

func client(t *testing.T, handle http.HandlerFunc) *embed.Client {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return embed.New(&config.Embeddings{Name: "m", BaseURL: server.URL + "/v1/", APIKey: "sk-hidden"})
}

func TestEmbedKeepsOrderAcrossBatches(t *testing.T) {
	c := client(t, func(w http.ResponseWriter, r *http.Request) {
		var req struct {
			Input []string `json:"input"`
		}
		if err := json.UnmarshalRead(r.Body, &req); err != nil || r.URL.Path != "/v1/embeddings" || r.Header.Get("Authorization") != "Bearer sk-hidden" {
			t.Errorf("request to %s with %v: %v", r.URL, r.Header, err)
		}
		var items []string
		for i, input := range slices.Backward(req.Input) {
			items = append(items, fmt.Sprintf(`{"index":%d,"embedding":[%s]}`, i, input))
		}
		fmt.Fprintf(w, `{"data":[%s]}`, strings.Join(items, ","))
	})
	got, err := c.Embed(t.Context(), slices.Repeat([]string{"3,4", "0,2", "0,0"}, 30))
	want := slices.Repeat([][]float32{{0.6, 0.8}, {0, 1}, {0, 0}}, 30)
	if err != nil || !slices.EqualFunc(got, want, slices.Equal) {
		t.Fatalf("got %v, %v", got, err)
	}
}

func TestEmbedNamesTheCause(t *testing.T) {
	for _, tc := range []struct {
		status     int
		body, want string
	}{
		{401, `{"error":{"message":"Incorrect API key: sk-hidden"}}`, "401 Unauthorized (Incorrect API key: ***)"},
		{200, `{"data":[]}`, "0 vectors for 1 text"},
		{200, `{"data":[{"embedding":[]}]}`, "an empty vector"},
		{200, `<html>`, "not a list of vectors"},
	} {
		_, err := client(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(tc.status)
			fmt.Fprint(w, tc.body)
		}).Embed(t.Context(), []string{"a"})
		if err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s: got %v, want %q", tc.body, err, tc.want)
		}
	}
}

func TestKeyFollowsNoRedirectToAnotherOrigin(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("another port got a request with %q", r.Header.Get("Authorization"))
	}))
	defer other.Close()
	_, err := client(t, http.RedirectHandler(other.URL, http.StatusTemporaryRedirect).ServeHTTP).Embed(t.Context(), []string{"a"})
	if err == nil || !strings.Contains(err.Error(), "307") {
		t.Errorf("got %v", err)
	}
}
