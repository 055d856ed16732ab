package browser

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"strconv"
	"sync"
)

// maxFailures bounds what a page that tries host after host can make the proxy remember.
const maxFailures = 256

// A proxy is the SOCKS5 server (RFC 1928) that makes every connection of one
// profile. The browser hands it names unresolved, so redirects, subresources,
// workers and WebSockets all meet the guard, on the address that is dialled.
type proxy struct {
	guard    guard
	listener net.Listener
	stop     context.CancelFunc
	running  sync.WaitGroup

	mu       sync.Mutex
	failures map[string]error // by host:port; SOCKS itself can tell the browser no reason
}

func startProxy(g guard) (*proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	p := &proxy{guard: g, listener: listener, stop: stop, failures: map[string]error{}}
	p.running.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			p.running.Go(func() { p.serve(ctx, conn) })
		}
	})
	return p, nil
}

func (p *proxy) url() string { return "socks5://" + p.listener.Addr().String() }

func (p *proxy) close() {
	p.stop()
	_ = p.listener.Close()
	p.running.Wait()
}

// The values of SOCKS5 that Chromium uses.
const (
	socksVersion    = 5
	socksNoLogin    = 0
	socksConnect    = 1
	socksIPv4       = 1
	socksName       = 3
	socksSucceeded  = 0
	socksNotReached = 4
)

func (p *proxy) serve(ctx context.Context, browser net.Conn) {
	ctx, done := context.WithCancel(ctx)
	defer done()
	context.AfterFunc(ctx, func() { _ = browser.Close() })
	reply := func(status byte) { _, _ = browser.Write([]byte{socksVersion, status, 0, socksIPv4, 0, 0, 0, 0, 0, 0}) }

	host, port, err := handshake(browser)
	if err != nil {
		return
	}
	site, err := p.guard.dial(ctx, host, port)
	if err != nil {
		p.record(endpoint(host, port), err)
		reply(socksNotReached)
		return
	}
	context.AfterFunc(ctx, func() { _ = site.Close() })
	reply(socksSucceeded)
	p.running.Go(func() {
		defer done()
		_, _ = io.Copy(site, browser)
	})
	_, _ = io.Copy(browser, site)
}

// handshake reads a client's greeting and its request to connect.
func handshake(conn io.ReadWriter) (host string, port uint16, err error) {
	read := func(n byte) []byte {
		data := make([]byte, n)
		if err == nil {
			_, err = io.ReadFull(conn, data)
		}
		return data
	}
	greeting := read(2)
	if greeting[0] != socksVersion {
		return "", 0, errors.ErrUnsupported
	}
	read(greeting[1]) // the ways in which the client could log in
	_, _ = conn.Write([]byte{socksVersion, socksNoLogin})
	request := read(5)
	if request[1] != socksConnect || request[3] != socksName {
		return "", 0, errors.ErrUnsupported
	}
	host, port = string(read(request[4])), binary.BigEndian.Uint16(read(2))
	return host, port, err
}

func endpoint(host string, port uint16) string {
	return net.JoinHostPort(canonical(host), strconv.Itoa(int(port)))
}

func (p *proxy) record(endpoint string, err error) {
	if refused, ok := errors.AsType[*refusal](err); ok {
		err = refused
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.failures) < maxFailures {
		p.failures[endpoint] = err
	}
}

// takeFailures returns why connections have failed since it was last called.
func (p *proxy) takeFailures() map[string]error {
	p.mu.Lock()
	defer p.mu.Unlock()
	failures := p.failures
	p.failures = map[string]error{}
	return failures
}
