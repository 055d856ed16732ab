package doctor

import (
	"crypto/tls"
	"crypto/x509"
	"net/url"
	"strings"
	"testing"
)

// The scenarios in e2e meet the other network faults for real.
func TestCertificateFaults(t *testing.T) {
	for want, cause := range map[string]error{
		"is not for mcp.example": x509.HostnameError{Certificate: new(x509.Certificate), Host: "mcp.example"},
		"has expired":            x509.CertificateInvalidError{Reason: x509.Expired},
	} {
		f := networkFault(&url.URL{Scheme: "https", Host: "mcp.example"}, nil, &tls.CertificateVerificationError{Err: cause})
		if f.Step != "tls" || !strings.Contains(f.Cause, want) {
			t.Errorf("%v gave %+v, want %q", cause, f, want)
		}
	}
}

func TestTreeSizeCountsDescendants(t *testing.T) {
	all := []process{{pid: 1, resident: 1}, {2, 1, 10}, {3, 2, 100}, {4, 3, 1000}, {5, 1, 10000}}
	if got := treeSize(all, 2); got != 1110 {
		t.Errorf("got %d, want 1110", got)
	}
}
