package docs

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/rawjson"
	"github.com/patchbay/patchbay/tool"
)

// A model is an embeddings endpoint that knows two meanings.
type model struct {
	texts atomic.Int64 // how many it has embedded
	// Once it has embedded this many, it refuses batches, or leaves them unanswered.
	refuseAt, stallAt atomic.Int64
	padding           atomic.Int64 // zeros after each vector
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var req struct {
		Input []string `json:"input"`
	}
	_ = json.UnmarshalRead(r.Body, &req)
	reached := func(limit *atomic.Int64) bool {
		return len(req.Input) > 1 && limit.Load() > 0 && m.texts.Load() >= limit.Load()
	}
	if reached(&m.stallAt) {
		<-r.Context().Done()
		return
	}
	if reached(&m.refuseAt) {
		http.Error(w, `{"error":{"message":"Rate limit reached"}}`, http.StatusTooManyRequests)
		return
	}
	var items []string
	for i, input := range req.Input {
		count := func(a, b string) int { return strings.Count(input, a) + strings.Count(input, b) }
		items = append(items, fmt.Sprintf(`{"object":"embedding","index":%d,"embedding":[%d,%d%s]}`,
			i, count("lodging", "住宿"), count("vehicle", "Cars"), strings.Repeat(",0", int(m.padding.Load()))))
	}
	m.texts.Add(int64(len(items)))
	fmt.Fprintf(w, `{"object":"list","data":[%s]}`, strings.Join(items, ","))
}

func (l *library) withModel(m http.Handler) *library {
	endpoint := httptest.NewServer(m)
	l.tb.Cleanup(endpoint.Close)
	l.opts.Embeddings = &config.Embeddings{Name: "m", BaseURL: endpoint.URL}
	return l.restart()
}

func TestRanksByWordsAndMeaning(t *testing.T) {
	m := new(model)
	l := office(t)
	l.search("lodging", "No passage")
	l = l.withModel(m)
	l.search("lodging", "[1] 制度/差旅.md, line 3", "![2]", "!Note")
	l.search("economy vehicle", "parking.txt", "hr/travel.md, line 5", "![3]")
	l.search("lodging 元", "[1] 制度/差旅.md, line 3", "[2] 制度/差旅.md, line 5")

	m.texts.Store(0)
	l.must(os.Rename(l.path("parking.txt"), l.path("moved.txt")))
	l.write("hr/travel.md", "# Travel\n## Hotels\nThe limit is 700 a night.\n## Flights\nBook economy, and a hotel near the airport.")
	l.restart().search("vehicle", "[1] moved.txt", "![2]")
	if n := m.texts.Load(); n != 2 {
		t.Errorf("%d texts were sent, want the query and one passage", n)
	}
	m.padding.Store(1)
	l.search("vehicle", "Error: ", "now gives 3", "delete the file")
}

// notes returns a library of 100 passages.
func notes(t *testing.T, m *model) *library {
	l := newLibrary(t)
	for i := range 100 {
		l.write(fmt.Sprintf("%d.md", i), fmt.Sprintf("memo n%d", i))
	}
	return l.withModel(m)
}

func TestFailingModelLeavesWords(t *testing.T) {
	m := new(model)
	m.refuseAt.Store(embedBatch)
	l := notes(t, m)
	l.search("n77", "[1] 77.md", "only in meaning may be missing", "Rate limit reached")
	m.refuseAt.Store(0)
	l.search("n77", "[1] 77.md", "!Note")
	if n := m.texts.Load(); n != 102 {
		t.Errorf("%d texts were embedded, want 100 passages and 2 queries", n)
	}
}

func TestLongIndexingReportsAndResumes(t *testing.T) {
	m := new(model)
	m.stallAt.Store(2 * embedBatch)
	l := notes(t, m)
	ctx, giveUp := context.WithCancel(t.Context())
	last := 0.0
	request := &tool.Request{Method: "tools/call", Name: "search", Arguments: rawjson.Of(map[string]string{"query": "memo"})}
	request.Progress = func(done, _ float64, message string) {
		if done <= last {
			t.Errorf("progress went from %v to %v", last, done)
		}
		if last = done; message == "embedded 64 of 100 passages" {
			giveUp()
		}
	}
	_, _ = l.server.Handle(ctx, request)

	// While that work goes on, a search that runs out of time says so, and shows no old text.
	l.must(os.Remove(l.path("7.md")))
	request.Arguments, request.Progress = rawjson.Of(map[string]string{"query": "7 8"}), nil
	result, _ := l.server.Handle(nearDeadline{t.Context()}, request)
	l.check(string(result.JSON()), "indexing is not finished (embedded 64 of 100 passages)", "[1] 8.md", "![2]")

	l.write("7.md", "memo n7")
	l.must(l.server.Close())
	m.stallAt.Store(0)
	m.texts.Store(0)
	l.restart().search("n77", "[1] 77.md", "!Note")
	if n := m.texts.Load(); n > 38 { // The query of the search that ran out of time may arrive late.
		t.Errorf("%d texts were embedded, want the other 36 passages and the query", n)
	}
}

// A nearDeadline has no time to wait, and yet never ends, however slow the machine.
type nearDeadline struct{ context.Context }

func (nearDeadline) Deadline() (time.Time, bool) { return time.Now(), true }

func TestQuantizingKeepsCosines(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	unit := func() []float32 {
		vector := make([]float32, 384)
		for i := range vector {
			vector[i] = float32(random.NormFloat64() / math.Sqrt(384))
		}
		return vector
	}
	for range 100 {
		a, b, exact := unit(), unit(), 0.0
		for i := range a {
			exact += float64(a[i] * b[i])
		}
		scale, data := quantize(a)
		if got := dot(scale, data, b); math.Abs(got-exact) > 0.01 {
			t.Fatalf("got %v, want %v", got, exact)
		}
	}
}
