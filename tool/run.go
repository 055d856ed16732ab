package tool

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Run serves clients of every protocol revision until ctx ends, and then closes
// the server.
//
// If httpAddr is "", it serves one client on standard input and output, and also
// returns when that client leaves. Meanwhile whatever the program writes to
// [os.Stdout] goes to standard error, where it cannot corrupt the protocol.
//
// Otherwise it serves Streamable HTTP at /mcp, and the older HTTP+SSE at /sse.
// An address without a host, such as ":8080", listens on loopback only. Requests
// that a page of another site could have sent are refused.
func (s *Server) Run(ctx context.Context, httpAddr string) error {
	b := newBridge(ctx, s)
	var err error
	if httpAddr == "" {
		err = b.serveStdio(ctx)
	} else {
		err = b.serveHTTP(ctx, httpAddr)
	}
	if ctx.Err() != nil {
		err = nil
	}
	return errors.Join(err, b.close(), s.Close())
}

func (b *bridge) serveStdio(ctx context.Context) error {
	// Changing the File, not the variable, also redirects a logger made earlier.
	protocol := *os.Stdout
	*os.Stdout = *os.Stderr
	defer func() { *os.Stdout = protocol }()
	return b.sdk.Run(ctx, &mcp.IOTransport{Reader: os.Stdin, Writer: keptOpen{&protocol}})
}

type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }
