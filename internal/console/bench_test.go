package console

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/gateway"
)

// fill records calls of 40 tools on 5 servers, by 7 users through 2 doors. One in 53 fails.
// The first 60 alone have a tool, a server, a door, a user and an outcome that are rare.
const fill = `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
	INSERT INTO calls (time, who, door, method, server, tool, decision, outcome, size, duration, in_server, error, arguments, given)
	SELECT 1800000000000000 + i * 100000, IIF(i <= 60, 'rare', 'user' || (i % 7)), IIF(i <= 60, 'rare', IIF(i % 3, 'stdio', 'http')), 'tools/call',
		IIF(i <= 60, 'rare', 's' || (i % 5)), IIF(i <= 60, 'rare_tool', 's' || (i % 5) || '_tool' || (i % 40)), 'allowed',
		IIF(i <= 60, 'denied', IIF(i % 53, 'ok', 'error')), 500, 100 + i % 977, 90, '', '{"path":"notes/' || i || '.md","limit":20}', '' FROM n`

// BenchmarkFirstPage times all that the Calls view fetches when it opens, with each filter.
func BenchmarkFirstPage(b *testing.B) {
	for _, calls := range []int{10_000, 1_000_000} {
		b.Run(fmt.Sprint("calls=", calls), func(b *testing.B) {
			fetch := consoleWith(b, calls)
			for _, filter := range []string{
				"", "tool=s1_tool1", "tool=rare_tool", "tool=absent", "tool=s1_*", "tool=rare*", "tool=*absent*",
				"server=s1", "server=rare", "door=http", "door=rare", "user=user1", "user=rare",
				"outcome=ok", "outcome=error", "outcome=denied", "outcome=faults", "before=5000",
				"server=s1&outcome=faults", "server=rare&outcome=faults", "tool=s1_tool1&door=http", "tool=rare_tool&door=stdio", "server=s1&door=rare",
				"tool=s1_tool1&server=s2", "server=rare&door=stdio",
			} {
				b.Run("list?"+filter, func(b *testing.B) {
					for b.Loop() {
						fetch(b, "calls?"+filter)
					}
				})
				b.Run("page?"+filter, func(b *testing.B) {
					for b.Loop() {
						fetch(b, "calls?"+filter, "charts?"+filter, "names", "approvals")
					}
				})
			}
		})
	}
}

func consoleWith(b *testing.B, calls int) (fetch func(b *testing.B, paths ...string)) {
	home := b.TempDir()
	g, err := gateway.Open(gateway.Options{Source: config.Source{File: filepath.Join(home, "config.toml"), Optional: true}, Home: config.Home{State: home}})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { g.Close() })
	if _, err := g.Store().Exec(b.Context(), fill, calls); err != nil {
		b.Fatal(err)
	}
	c := New(g, Options{})
	handler, s := c.guard(c.routes()), c.sessions.begin("")
	b.Cleanup(s.end)
	return func(b *testing.B, paths ...string) {
		for _, path := range paths {
			r, w := httptest.NewRequest(http.MethodGet, "http://localhost/api/"+path, nil), httptest.NewRecorder()
			r.AddCookie(&http.Cookie{Name: cookieName(r), Value: s.cookie})
			r.Header.Set(proofHeader, s.proof)
			if handler.ServeHTTP(w, r); w.Code != http.StatusOK {
				b.Fatalf("%s: %d %s", path, w.Code, w.Body)
			}
		}
	}
}
