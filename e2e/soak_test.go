package e2e

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/patchbay/patchbay/internal/auth"
	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/gateway"
	"github.com/patchbay/patchbay/internal/serve"
)

// The soaks run the gateway in this process, to see its goroutines and its heap. So they run alone.

func TestSoak(t *testing.T) { soak(t, 3200) }

func TestLongSoak(t *testing.T) {
	long(t)
	soak(t, 100_000)
}

func soak(t *testing.T, calls int) {
	const clients, servers = 32, 3
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	defer webClient.CloseIdleConnections()
	s := newSite(t, "page_chars = 2000\n[mcp_servers]\ns0.command = 'fixture'\ns1.command = 'fixture'\ns2.command = 'fixture'")
	g, err := gateway.Open(gateway.Options{Source: config.Source{File: filepath.Join(s.dir, "config.toml")}, Home: config.HomeAt(s.dir)})
	check(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- (&serve.Server{Gateway: g}).HTTP(ctx, listener, new(auth.Gate)) }()
	url := "http://" + listener.Addr().String() + "/mcp"

	var made, cut atomic.Int64
	var pids sync.Map
	client := func(name int, session string, calls int) {
		random := rand.New(rand.NewPCG(uint64(name), uint64(made.Load())))
		for id := range calls { // all clients use the same ids
			mark := fmt.Sprintf("c%d-%d.", name, made.Add(1))
			tool, args, want := "echo", `{"text":"`+mark+`"}`, mark
			switch draw := random.IntN(1000); {
			case draw < 2:
				tool, want = "pid", `"text"`
			case draw < 50:
				n := 300 + random.IntN(300)
				tool, args, want = "lines", fmt.Sprintf(`{"n":%d}`, n), fmt.Sprintf("of %d.", 11*n-108)
			case draw < 100:
				tool, args = "sleep", `{"n":5,"text":"`+mark+`"}`
			case draw < 150:
				args, want = `{"n":"`+mark+`"}`, "integer"
			case draw < 350:
				tool = "write"
			}
			tool = fmt.Sprintf("s%d_%s", random.IntN(servers), tool)
			body, headers := requestText(id, "tools/call", toolCall(tool, args)), []string{"Mcp-Session-Id", session}
			if name%2 == 0 {
				body = requestText(id, "tools/call", statelessParams(strings.Trim(toolCall(tool, args), "{}")+"}"))
				headers = []string{"Mcp-Protocol-Version", stateless, "Mcp-Method", "tools/call", "Mcp-Name", tool}
			}
			hang := time.AfterFunc(patience, func() { panic(tool + " hangs") })
			resp, err := fetch(t, http.MethodPost, url, body, headers...)
			if err != nil {
				t.Error(err)
				return
			}
			data, _ := io.ReadAll(resp.Body)
			_, _ = resp.Body.Close(), hang.Stop()
			switch got := string(data); {
			case strings.Contains(got, "signal: killed"):
				cut.Add(1)
			case !strings.Contains(got, want) || !strings.Contains(got, fmt.Sprintf(`"id":%d,`, id)):
				t.Errorf("%s %s got %.300s", tool, args, got)
				return
			case strings.HasSuffix(tool, "pid"):
				pid, _ := strconv.Atoi(textOf(got))
				if _, killed := pids.LoadOrStore(textOf(got), true); !killed && pid > 0 {
					process, _ := os.FindProcess(pid)
					_, _ = process.Kill(), process.Release()
				}
			}
		}
	}
	var sessionIDs []string
	for range clients {
		sessionIDs = append(sessionIDs, openSession(t, url, `{}`))
	}
	var heaps []uint64
	for range 5 {
		var running sync.WaitGroup
		for name, session := range sessionIDs {
			running.Go(func() { client(name, session, calls/clients/5) })
		}
		running.Wait()
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		heaps = append(heaps, stats.HeapAlloc>>10)
	}
	stop()
	check(t, <-served)
	check(t, g.Close())
	kills := 0
	for pid := range pids.Range {
		if kills++; alive(t, pid.(string)) {
			t.Errorf("process %s is left", pid)
		}
	}
	t.Logf("%d calls, %d servers killed, %d calls cut short by that; KiB of heap after each fifth: %v", made.Load(), kills, cut.Load(), heaps)
	if heaps[4] > heaps[1]+4<<10 {
		t.Error("the heap grows")
	}
}
