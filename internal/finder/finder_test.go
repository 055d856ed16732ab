package finder_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/embed"
	"github.com/patchbay/patchbay/internal/finder"
	"github.com/patchbay/patchbay/internal/rawjson"
)

func TestVectorsAreKept(t *testing.T) {
	// The model puts "nap" and "siesta" together, and fails once it has embedded its quota of texts.
	var embedded, quota, padding atomic.Int64
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body struct{ Input []string }
		if json.NewDecoder(r.Body).Decode(&body) != nil || embedded.Load() >= quota.Load() {
			http.Error(w, "slow down", http.StatusTooManyRequests)
			return
		}
		embedded.Add(int64(len(body.Input)))
		var data []string
		for i, text := range body.Input {
			vector := "0,1"
			if strings.Contains(text, "nap") || text == "siesta" {
				vector = "1,0"
			}
			data = append(data, fmt.Sprintf(`{"index":%d,"embedding":[%s%s]}`, i, vector, strings.Repeat(",0", int(padding.Load()))))
		}
		fmt.Fprintf(w, `{"data":[%s]}`, strings.Join(data, ","))
	}))
	defer endpoint.Close()
	var tools []rawjson.Value
	for i := range 39 {
		tools = append(tools, fmt.Appendf(nil, `{"name":"job%d"}`, i))
	}
	tools = append(tools, rawjson.Value(`{"name":"nap"}`))

	dir := t.TempDir()
	// Each search is that of a new process.
	find := func(when, request string, allowed, wantEmbedded int64, wantErr bool) {
		t.Helper()
		embedded.Store(0)
		quota.Store(allowed)
		vectors := finder.NewVectors(embed.New(&config.Embeddings{Name: "m", BaseURL: endpoint.URL}), dir)
		hits, err := finder.New(tools, vectors).Find(t.Context(), request, 1, nil)
		if len(hits) != 1 || hits[0].Doc != 39 || (err != nil) != wantErr || embedded.Load() != wantEmbedded {
			t.Errorf("%s: found %v (%v) with %d texts embedded, want the last tool with %d", when, hits, err, embedded.Load(), wantEmbedded)
		}
	}
	find("an exact name", "nap", 99, 0, false)
	find("a failure half way", "take a nap", 33, 33, true)
	find("the next search", "siesta", 99, 1+8, false)
	find("a full cache", "siesta", 99, 1, false)
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	if len(files) != 1 || os.Truncate(files[0], 100) != nil {
		t.Fatalf("the cache is %q, want one file", files)
	}
	find("a damaged cache", "siesta", 99, 1+40, false)
	padding.Store(1)
	find("another model under the name", "siesta", 99, 1+40, false)
}
