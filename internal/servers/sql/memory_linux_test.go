package sql

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// BenchmarkTenMillionRows fails if a page of a large table takes 100 MB of memory.
// Filling the tables takes a minute or two, which is why it is not a test.
func BenchmarkTenMillionRows(b *testing.B) {
	for _, engine := range []string{engineSQLite, enginePostgres, engineMySQL} {
		b.Run(engine, func(b *testing.B) {
			f := newFixture(b, engine)
			f.createLarge(10_000_000)
			for b.Loop() {
				for _, sql := range []string{"SELECT * FROM b", "SELECT * FROM b ORDER BY score, name"} {
					wantParts(b, f.query(sql), "First 1000 rows only")
				}
			}
			peak := peakMegabytes(b)
			if b.ReportMetric(peak, "peak-MB"); peak >= 100 {
				b.Errorf("the process reached %.0f MB", peak)
			}
		})
	}
}

// peakMegabytes returns the most that this process has had resident, SQLite's own memory included.
func peakMegabytes(tb testing.TB) float64 {
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		tb.Fatal(err)
	}
	var kibibytes float64
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	if _, err := fmt.Sscan(line, &kibibytes); err != nil {
		tb.Fatal(err)
	}
	return kibibytes * 1024 / 1e6
}
