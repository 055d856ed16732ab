package tool

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/patchbay/patchbay/internal/weburl"
)

const (
	firstStateless = "2026-07-28" // revisions sort as text
	sessionIdle    = time.Hour
	identityKey    = "identity"
)

func (b *bridge) serveHTTP(ctx context.Context, addr string) error {
	addr, err := b.server.listenAddress(addr)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return fmt.Errorf("cannot serve on %s: %w. Give a free address, such as :8080", addr, err)
	}
	slog.Info("serving MCP", "url", "http://"+listener.Addr().String()+"/mcp")
	server := &http.Server{Handler: b.handler(), ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	return server.Serve(listener)
}

// listenAddress puts addr on loopback if it has no host, and refuses to open the server to others by accident.
func (s *Server) listenAddress(addr string) (string, error) {
	addr = weburl.OnLoopbackByDefault(addr)
	if !weburl.IsLoopback(addr) && s.Authenticate == nil && !s.Public {
		return "", fmt.Errorf("cannot serve on %s: other machines could call every tool. Set the server's Authenticate, or Public if that is meant, or give only a port", addr)
	}
	return addr, nil
}

func (b *bridge) handler() http.Handler {
	server := func(*http.Request) *mcp.Server { return b.sdk }
	// The SDK serves either the revisions with sessions or those without.
	stateful := mcp.NewStreamableHTTPHandler(server, &mcp.StreamableHTTPOptions{SessionTimeout: sessionIdle})
	stateless := mcp.NewStreamableHTTPHandler(server, &mcp.StreamableHTTPOptions{Stateless: true, PropagateRequestCancellation: true})
	mux := http.NewServeMux()
	mux.Handle("/sse", mcp.NewSSEHandler(server, nil))
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Protocol-Version") >= firstStateless {
			stateless.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), statelessKey{}, true)))
		} else {
			stateful.ServeHTTP(w, r)
		}
	})
	if b.server.Authenticate == nil {
		return refuseOtherSites(mux)
	}
	return refuseOtherSites(auth.RequireBearerToken(b.verify, &auth.RequireBearerTokenOptions{AllowMissingExpiration: true})(mux))
}

// statelessKey marks the context of a request whose session ends with it.
type statelessKey struct{}

// refuseOtherSites checks Origin; the SDK checks Host. An Origin equal to the
// Host is not enough, since that is what a page sends after DNS rebinding.
func refuseOtherSites(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if origin := r.Header.Get("Origin"); origin != "" && !isLocal(origin) {
			http.Error(w, fmt.Sprintf("Origin %q is refused: only pages on localhost may call this server.", origin), http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func isLocal(origin string) bool {
	u, err := url.Parse(origin)
	return err == nil && weburl.IsLoopback(u.Host)
}

func (b *bridge) verify(ctx context.Context, token string, _ *http.Request) (*auth.TokenInfo, error) {
	who, err := b.server.Authenticate(ctx, token)
	if err != nil {
		slog.Warn("token refused", "cause", err)
		return nil, auth.ErrInvalidToken
	}
	return &auth.TokenInfo{UserID: who.User, Extra: map[string]any{identityKey: who}}, nil
}

// identify returns whom [bridge.verify] found behind a request.
func identify(ctx context.Context, req mcp.Request) (who Identity) {
	token := auth.TokenInfoFromContext(ctx) // that of the request that opened the session
	if extra := req.GetExtra(); extra != nil && extra.TokenInfo != nil {
		token = extra.TokenInfo
	}
	if token != nil {
		who, _ = token.Extra[identityKey].(Identity)
	}
	return who
}
