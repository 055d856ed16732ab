package tool

import (
	"context"
	"testing"
)

func TestListenAddress(t *testing.T) {
	guarded := &Server{Authenticate: func(context.Context, string) (Identity, error) { return Identity{}, nil }}
	for _, c := range []struct {
		server     *Server
		addr, want string // want is "" for a refusal
	}{
		{new(Server), ":8080", "127.0.0.1:8080"},
		{new(Server), "8080", "127.0.0.1:8080"},
		{new(Server), "[::1]:80", "[::1]:80"},
		{new(Server), "localhost:80", "localhost:80"},
		{new(Server), "0.0.0.0:80", ""},
		{new(Server), "[::]:80", ""},
		{guarded, "0.0.0.0:80", "0.0.0.0:80"},
		{&Server{Public: true}, "0.0.0.0:80", "0.0.0.0:80"},
		{&Server{Public: true}, ":80", "127.0.0.1:80"},
	} {
		if got, err := c.server.listenAddress(c.addr); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%s listens on %q (%v), want %q", c.addr, got, err, c.want)
		}
	}
}
