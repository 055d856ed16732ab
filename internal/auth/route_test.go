package auth

import (
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/patchbay/patchbay/internal/auth/authtest"
	"github.com/patchbay/patchbay/internal/config"
)

// These tests judge decisions. Nothing listens at their addresses, or dials them.

var (
	withTLS     = config.Team{TLSCert: "cert.pem", TLSKey: "key.pem"}
	behindProxy = config.Team{URL: "https://mcp.example.com", Proxy: config.Networks{netip.MustParsePrefix("192.0.2.0/28")}}
)

// expect fails unless err has want in it, or is nil where want is "".
func expect(t *testing.T, what any, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("%v: got %v, want %q", what, err, want)
	}
}

func TestWhereAGateMayListen(t *testing.T) {
	tokens := new(Verifier)
	for _, c := range []struct {
		address string
		gate    Gate
		want    string
	}{
		{"127.0.0.1:1", Gate{}, ""},
		{"[::1]:1", Gate{Verifier: tokens}, ""},
		{"0.0.0.0:1", Gate{}, "need a token"},
		{"[::]:1", Gate{Verifier: tokens}, "in the clear"},
		{"localhost.example.com:1", Gate{Verifier: tokens}, "in the clear"},
		{"0.0.0.0:1", Gate{tokens, config.Team{URL: "https://mcp.example.com"}}, "in the clear"},
		{"0.0.0.0:1", Gate{tokens, withTLS}, ""},
		{"0.0.0.0:1", Gate{tokens, behindProxy}, ""},
		{"0.0.0.0:1", Gate{Team: withTLS}, "need a token"},
		{"127.0.0.1:1", Gate{Team: behindProxy}, "need a token"},
	} {
		expect(t, c, c.gate.CheckAddress(c.address), c.want)
	}
}

func TestWhichWayARequestMayCome(t *testing.T) {
	for _, c := range []struct {
		team                    config.Team
		from, url, origin, want string
	}{
		{behindProxy, "192.0.2.5:1", "http://backend/mcp", "", ""},
		{behindProxy, "[::ffff:192.0.2.5]:1", "http://backend/mcp", "https://mcp.example.com", ""},
		{behindProxy, "192.0.2.5:1", "http://backend/mcp", "https://example.com", "another site"},
		{behindProxy, "192.0.2.16:1", "http://localhost/mcp", "", "not a proxy"},
		{behindProxy, "", "http://localhost/mcp", "", "not a proxy"},
		{behindProxy, "127.0.0.1:1", "http://localhost/mcp", "", ""},
		{behindProxy, "127.0.0.1:1", "http://mcp.example.com/mcp", "", ""},
		{behindProxy, "127.0.0.1:1", "http://example.com/mcp", "", "Host header"},
		{withTLS, "192.0.2.16:1", "https://mcp.example.com/mcp", "", ""},
		{withTLS, "192.0.2.16:1", "https://mcp.example.com/mcp", "null", "another site"},
	} {
		r := httptest.NewRequest(http.MethodPost, c.url, nil)
		r.RemoteAddr = c.from
		r.Header.Set("Origin", c.origin)
		r.Header.Set("X-Forwarded-For", "192.0.2.5")
		expect(t, c, (&Gate{Team: c.team}).CheckRoute(r), c.want)
	}
}

func TestARenewedCertificateIsUsed(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		first := authtest.Certificate(t, dir)
		settings, err := TLS(filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem"))
		expect(t, "the first", err, "")
		later := func() *tls.Certificate {
			time.Sleep(rereadAfter)
			certificate, _ := settings.GetCertificate(nil)
			return certificate
		}
		expect(t, "removal", os.Remove(filepath.Join(dir, "key.pem")), "")
		if !later().Leaf.Equal(first) {
			t.Error("a renewal that is half done has replaced the certificate")
		}
		if second := authtest.Certificate(t, dir); !later().Leaf.Equal(second) {
			t.Error("the old certificate is still in use")
		}
	})
}
