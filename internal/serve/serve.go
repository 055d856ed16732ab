// Package serve is the gateway's door for MCP clients, on stdio and on
// Streamable HTTP. It translates each revision to the one that the call path speaks.
package serve

import (
	"sync/atomic"

	"github.com/patchbay/patchbay/internal/call"
	"github.com/patchbay/patchbay/internal/gateway"
)

// The limits on what clients may have open. Beyond them a request is refused at once.
const (
	maxCallsPerClient = 1024
	maxCalls          = 8192
	maxSessions       = 20_000
	maxSubscriptions  = 10_000
)

// maxIdleConnections is how many are kept open for a next request. Each takes ten times a session's memory.
const maxIdleConnections = 512

// A Server offers a gateway to MCP clients. It must not be copied.
type Server struct {
	Gateway *gateway.Gateway
	// Terms are what every client calls on. The door adds who it is.
	Terms call.Caller

	calls atomic.Int64
}
