package browser

import (
	"bytes"
	"errors"
	"io"
	"net/netip"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// These tests ask the guard for its decision. None of them connects to anything.

func TestDecide(t *testing.T) {
	for _, c := range []struct {
		allow, host, to string
		permitted       bool
	}{
		{"", "example.com", "203.0.113.7:443", true},
		{"", "example.com", "[2606:4700::1]:443", true},
		{"", "example.com", "[64:ff9b::cb00:7107]:443", true},
		{"", "example.com", "127.0.0.1:443", false},
		{"", "h", "127.8.9.1:80", false},
		{"", "h", "0.0.0.0:80", false},
		{"", "h", "0.1.2.3:80", false},
		{"", "h", "10.1.2.3:80", false},
		{"", "h", "172.31.0.1:80", false},
		{"", "h", "192.168.1.1:80", false},
		{"", "h", "169.254.1.2:80", false},
		{"", "h", "100.100.1.2:80", false},
		{"", "h", "224.0.0.1:80", false},
		{"", "h", "[::]:80", false},
		{"", "h", "[::1]:80", false},
		{"", "h", "[::ffff:10.0.0.1]:80", false},
		{"", "h", "[::10.0.0.1]:80", false},
		{"", "h", "[fe80::1%eth0]:80", false},
		{"", "h", "[fd00::1]:80", false},
		{"", "h", "[64:ff9b::a00:1]:80", false},
		{"", "h", "[2002:7f00:1::]:80", false},

		{"localhost", "127.0.0.1", "127.0.0.1:3000", true},
		{"LocalHost", "localhost", "[::1]:3000", true},
		{"localhost", "h", "10.0.0.1:3000", false},
		{"localhost:3000", "localhost", "127.0.0.1:3000", true},
		{"localhost:3000", "localhost", "127.0.0.1:3001", false},
		{"http://localhost:3000/", "localhost", "127.0.0.1:3000", true},
		{"https://wiki", "wiki", "10.0.0.1:443", true},
		{"https://wiki", "wiki", "10.0.0.1:22", false},
		{"127.0.0.1", "localhost", "127.0.0.1:1", true},
		{"::1", "localhost", "[::1]:1", true},
		{"[::1]:8080", "localhost", "[::1]:8080", true},
		{"10.0.0.0/8", "h", "[::ffff:10.9.8.7]:80", true},
		{"10.0.0.0/8", "h", "192.168.0.1:80", false},
		{"*.corp.example", "wiki.corp.example", "10.0.0.1:80", true},
		{"*.corp.example", "notcorp.example", "10.0.0.1:80", false},
		{"wiki.corp.example", "wiki.corp.example.net", "10.0.0.1:80", false},
	} {
		g, err := newGuard(strings.Fields(c.allow))
		if err != nil {
			t.Fatal(err)
		}
		if err := g.decide(c.host, netip.MustParseAddrPort(c.to)); (err == nil) != c.permitted {
			t.Errorf("allow %q, %s at %s: got %v", c.allow, c.host, c.to, err)
		}
	}
}

func TestCheckURL(t *testing.T) {
	for url, want := range map[string]string{
		"http://127.0.0.1:8080/":           `add "127.0.0.1:8080" to ` + "`allow`",
		"HTTP://LOCALHOST./":               `add "localhost:80"`,
		"https://app.localhost/":           `add "app.localhost:443"`,
		"http://example.com@10.0.0.1/":     "10.0.0.1 is a loopback, private",
		"http://[::ffff:7f00:1]/":          "127.0.0.1 is a loopback",
		"http://2130706433/":               "127.0.0.1 is a loopback",
		"http://0x7f.1/":                   "127.0.0.1 is a loopback",
		"http://0300.0250.0.1/":            "192.168.0.1 is a loopback",
		"http://10.0.0.1:99999/":           "is not a port",
		"file:///notes.txt":                "not an http or https address",
		"view-source:https://example.com/": "not an http or https address",
		"javascript:1":                     "not an http or https address",
		"example.com":                      "Write it as in https://",
	} {
		if err := (guard{}).checkURL(t.Context(), url); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", url, err, want)
		}
	}
}

func TestBadAllowEntry(t *testing.T) {
	for _, entry := range []string{"", "10.0.0.0/33", "a b", "a,b", "wiki/only/this", "10.0.*", "host:port", "host:70000"} {
		if _, err := New(Options{Allow: []string{entry}}); err == nil {
			t.Errorf("allow = [%q] was accepted", entry)
		}
	}
}

// The entry that a refusal suggests lifts that refusal, and no other port's.
func TestRefusalSuggestsAnEntryThatWorks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.SampledFrom([]int{4, 16}).Draw(t, "size")
		addr, _ := netip.AddrFromSlice(rapid.SliceOfN(rapid.Byte(), size, size).Draw(t, "address"))
		port := rapid.Uint16Range(1, 65534).Draw(t, "port")
		host := rapid.SampledFrom([]string{addr.String(), "wiki.corp.example"}).Draw(t, "host")
		refused, ok := errors.AsType[*refusal](guard{}.decide(host, netip.AddrPortFrom(addr, port)))
		if !ok {
			return
		}
		g, err := newGuard([]string{refused.entry()})
		if err != nil || g.decide(host, netip.AddrPortFrom(addr, port)) != nil || g.decide(host, netip.AddrPortFrom(addr, port+1)) == nil {
			t.Fatalf("allow = [%q] (%v)", refused.entry(), err)
		}
	})
}

func FuzzHandshake(f *testing.F) {
	f.Add([]byte("\x05\x01\x00\x05\x01\x00\x03\x04wiki\x00\x50"))
	f.Add([]byte("GET / HTTP/1.1\r\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		host, port, err := handshake(struct {
			io.Reader
			io.Writer
		}{bytes.NewReader(data), io.Discard})
		if err == nil && !bytes.Contains(data, append([]byte(host), byte(port>>8), byte(port))) {
			t.Errorf("%q does not ask for %q at %d", data, host, port)
		}
	})
}
