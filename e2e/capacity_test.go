package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/patchbay/patchbay/internal/auth/authtest"
)

// connect opens a connection of its own to a gateway.
func connect(t testing.TB, url string) *bufio.ReadWriter {
	conn, err := net.Dial("tcp", strings.TrimPrefix(beside(url, ""), "http://"))
	check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return bufio.NewReadWriter(bufio.NewReader(conn), bufio.NewWriter(conn))
}

// roundTrip sends a request that is ready as text, which costs the client far less than net/http's does.
func roundTrip(conn *bufio.ReadWriter, request string) (*http.Response, error) {
	_, _ = conn.WriteString(request) // Flush reports it
	if err := conn.Flush(); err != nil {
		return nil, err
	}
	return http.ReadResponse(conn.Reader, nil)
}

// newSession returns what writes the requests of a new session.
func (m member) newSession() func(method, body string) string {
	id := openSession(m.t, m.url, `{}`, m.bearer()...)
	return func(method, body string) string {
		return fmt.Sprintf("%s /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nMcp-Session-Id: %s\r\nAccept: */*\r\n"+
			"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", method, m.token, id, len(body), body)
	}
}

func TestLongIdleSessions(t *testing.T) {
	long(t)
	const sessions, limit = 5000, 200e6
	for name, streams := range map[string]bool{"after a call": false, "after a call, with a stream open": true} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, "[mcp_servers.system]\nbuiltin = 'system'")
			url, gateway := s.serveHTTP()
			memory := func(field string) float64 {
				about, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", gateway.Process.Pid))
				if err != nil {
					t.Skipf("this system does not tell a process's memory: %v", err)
				}
				kib, _ := strconv.ParseFloat(find(t, string(about), field+`:\s+(\d+)`), 64)
				return kib * 1024
			}
			users, body := s.members(url, 500), requestText(1, "tools/call", toolCall("system_get_info", `{}`))
			for i := range sessions {
				session := users[i%len(users)].newSession()
				requests := []string{session(http.MethodPost, body)}
				if streams {
					requests = append(requests, session(http.MethodGet, ""))
				}
				for _, request := range requests {
					resp, err := roundTrip(connect(t, url), request) //nolint:bodyclose // It stays open.
					check(t, err)
					matches(t, resp.Status, `^200`)
				}
			}
			time.Sleep(30 * time.Second) // every stream has had a heartbeat
			matches(t, status(t, http.MethodGet, beside(url, "/metrics"), ""), fmt.Sprintf(`patchbay_sessions %d\n`, sessions))
			t.Logf("%d sessions of %d users: %.0f MB resident, %.0f MB at the peak", sessions, len(users), memory("VmRSS")/1e6, memory("VmHWM")/1e6)
			if memory("VmHWM") > limit {
				t.Errorf("that is over %.0f MB", limit/1e6)
			}
		})
	}
}

// underLoad returns what measures the calls in a second of all the users at once. They
// read a tiny file with a built-in, so that authentication has a large share of the work.
func underLoad(t testing.TB, users []member) func() float64 {
	var clients []func() error
	for _, u := range users {
		conn, request := connect(t, u.url), u.newSession()(http.MethodPost, requestText(1, "tools/call", toolCall("files_read", `{"path":"note"}`)))
		clients = append(clients, func() error {
			resp, err := roundTrip(conn, request)
			if err != nil {
				return err
			}
			defer resp.Body.Close()
			body, err := io.ReadAll(resp.Body)
			if got := string(body); err == nil && (!strings.Contains(got, `"result"`) || strings.Contains(got, `"isError":true`)) {
				return fmt.Errorf("%s %s", resp.Status, got)
			}
			return err
		})
	}
	return func() float64 {
		var calls atomic.Int64
		var running sync.WaitGroup
		began := time.Now()
		for _, call := range clients {
			running.Go(func() {
				for time.Since(began) < time.Second {
					if err := call(); err != nil {
						t.Error(err)
						return
					}
					calls.Add(1)
				}
			})
		}
		running.Wait()
		rate := float64(calls.Load()) / time.Since(began).Seconds()
		time.Sleep(200 * time.Millisecond) // the record is written, and takes nothing from the next round
		return rate
	}
}

// BenchmarkCostOfAuthentication reports the share of throughput that is lost, as the median and
// the quartiles of pairs of runs. Each iteration is one pair.
func BenchmarkCostOfAuthentication(b *testing.B) {
	const users = 50
	folder := &site{b, b.TempDir()}
	folder.write("note", "hello")
	files := fmt.Sprintf("[mcp_servers.files]\nbuiltin = 'files'\nroots = %q\n", folder.dir)
	compare := func(b *testing.B, config string, members []member) {
		url, _ := newSite(b, config).serveHTTP("--no-auth")
		without, with := underLoad(b, slices.Repeat([]member{{b, url, "none"}}, users)), underLoad(b, members)
		var rates, costs []float64
		for b.Loop() {
			rate := without()
			rates, costs = append(rates, rate), append(costs, 100*(1-with()/rate))
		}
		slices.Sort(rates)
		slices.Sort(costs)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(rates[b.N/2], "calls/s-without")
		for unit, rank := range map[string]int{"%lost-q1": b.N / 4, "%lost-median": b.N / 2, "%lost-q3": 3 * b.N / 4} {
			b.ReportMetric(costs[rank], unit)
		}
	}
	each := func(newMember func(user string) member) (all []member) {
		for i := range users {
			all = append(all, newMember(fmt.Sprint("user", i)))
		}
		return all
	}
	b.Run("tokens in SQLite", func(b *testing.B) {
		s := newSite(b, files)
		url, _ := s.serveHTTP()
		compare(b, files, s.members(url, users))
	})
	b.Run("tokens in PostgreSQL", func(b *testing.B) {
		config := func() string { return fmt.Sprintf("store = %q\n%s", newDatabase(b), files) }
		s := newSite(b, config())
		url, _ := s.serveHTTP()
		compare(b, config(), each(func(user string) member { return s.member(url, user) }))
	})
	b.Run("OIDC", func(b *testing.B) {
		idp := authtest.New(b)
		_, url := withProvider(b, idp, files)
		compare(b, files, each(func(user string) member {
			return member{b, url, idp.Token(url, authtest.Claims{"sub": user, "scope": "tools", "groups": []string{"staff", "support"}})}
		}))
	})
}
