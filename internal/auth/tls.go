package auth

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"sync"
	"time"
)

// rereadAfter is how long a certificate is used before its files are read again.
const rereadAfter = 10 * time.Second

// TLS returns the settings of a server with the certificate in the given files. It follows a renewal.
func TLS(certFile, keyFile string) (*tls.Config, error) {
	current, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return nil, fmt.Errorf("tls_cert and tls_key cannot be used: %w. Give a certificate chain and its key, both as PEM files", err)
	}
	var mu sync.Mutex
	read := time.Now()
	return &tls.Config{
		NextProtos: []string{"h2", "http/1.1"},
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
			mu.Lock()
			defer mu.Unlock()
			if time.Since(read) >= rereadAfter {
				read = time.Now()
				if renewed, err := tls.LoadX509KeyPair(certFile, keyFile); err == nil {
					current = renewed
				} else {
					slog.Warn(fmt.Sprintf("the last good certificate stays in use: %v", err))
				}
			}
			return new(current), nil
		},
	}, nil
}
