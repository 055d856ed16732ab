package serve

import (
	"fmt"
	"maps"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/patchbay/patchbay/internal/audit"
)

// bounds are the upper ends of the duration buckets, in microseconds.
var bounds = [...]int64{1e3, 5e3, 25e3, 100e3, 500e3, 2.5e6, 10e6, 60e6}

// refusals are the statuses with which a request is turned away unheard.
var refusals = [...]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests, http.StatusServiceUnavailable}

// metrics count what the HTTP door has done. A label's value is a server of the
// config or one of a fixed set, so no caller can add a series.
type metrics struct {
	mu      sync.Mutex
	servers map[string]*serverMetrics
	refused [len(refusals)]int64
}

type serverMetrics struct {
	outcomes map[string]int64
	// within counts the calls by their first bound. The last has those beyond all.
	within [len(bounds) + 1]int64
	total  int64
}

func (m *metrics) observe(r *audit.Record) {
	bucket, _ := slices.BinarySearch(bounds[:], r.Duration)
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.servers[r.Server]
	if s == nil {
		s = &serverMetrics{outcomes: map[string]int64{}}
		m.servers[r.Server] = s
	}
	s.outcomes[r.Outcome]++
	s.within[bucket]++
	s.total += r.Duration
}

func (m *metrics) answered(status int) {
	if i := slices.Index(refusals[:], status); i >= 0 {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.refused[i]++
	}
}

// An exposition is text in Prometheus's format.
type exposition []byte

func (e *exposition) line(format string, args ...any) {
	*e = append(fmt.Appendf(*e, format, args...), '\n')
}

func (e *exposition) family(name, kind, help string) {
	e.line("# HELP %s %s\n# TYPE %[1]s %[3]s", name, help, kind)
}

func (e *exposition) gauge(name, help string, value int) {
	e.family(name, "gauge", help)
	e.line("%s %d", name, value)
}

func serverLabel(name string) string {
	return `server="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(name) + `"`
}

func (d *httpDoor) appendMetrics(e exposition) []byte {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	e.gauge("patchbay_requests_in_flight", "MCP requests that have not been answered.", int(d.server.calls.Load()))
	e.gauge("patchbay_sessions", "Open sessions.", d.sessions.count())
	e.gauge("patchbay_child_processes", "Child servers that are running.", d.server.Gateway.Processes())
	e.gauge("go_goroutines", "Goroutines that exist.", runtime.NumGoroutine())
	e.gauge("go_memstats_heap_inuse_bytes", "Bytes of the heap that are in use.", int(memory.HeapInuse))

	m := &d.metrics
	m.mu.Lock()
	defer m.mu.Unlock()
	e.family("patchbay_requests_refused_total", "counter", "Requests that were turned away, by HTTP status.")
	for i, status := range refusals {
		e.line(`patchbay_requests_refused_total{status="%d"} %d`, status, m.refused[i])
	}
	names := slices.Sorted(maps.Keys(m.servers))
	e.family("patchbay_calls_total", "counter", "Calls that have ended, by server and outcome.")
	for _, name := range names {
		outcomes := m.servers[name].outcomes
		for _, outcome := range slices.Sorted(maps.Keys(outcomes)) {
			e.line(`patchbay_calls_total{%s,outcome=%q} %d`, serverLabel(name), outcome, outcomes[outcome])
		}
	}
	const duration = "patchbay_call_duration_seconds"
	e.family(duration, "histogram", "How long calls took, by server.")
	for _, name := range names {
		s, label, count := m.servers[name], serverLabel(name), int64(0)
		for i, n := range s.within {
			bound := "+Inf"
			if count += n; i < len(bounds) {
				bound = fmt.Sprint(float64(bounds[i]) / 1e6)
			}
			e.line(`%s_bucket{%s,le=%q} %d`, duration, label, bound, count)
		}
		e.line(`%s_sum{%s} %g`, duration, label, float64(s.total)/1e6)
		e.line(`%s_count{%s} %d`, duration, label, count)
	}
	return e
}
